// A behaviour whose handlers are in Zig. Zig cannot expand the SDK's macros, so the declarations are in C.
#include <wasmactor.h>

WA_STRUCT(Add, (int32_t, by));
WA_SAME(Added, Add);
WA_STRUCT(State, (int64_t, total));
