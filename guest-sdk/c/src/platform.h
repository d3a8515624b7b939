// What differs between a Wasm module (wasm/) and a native test (testkit/).
#ifndef WA_PLATFORM_H
#define WA_PLATFORM_H

#include "wasmactor.h"

void wa_platform_log(wa_level level, wa_text line);
_Noreturn void wa_platform_panic(const char *detail);
_Noreturn void wa_platform_out_of_memory(void);

#endif
