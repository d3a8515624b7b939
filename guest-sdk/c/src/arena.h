// Memory that is handed out in pieces and freed all at once.
#ifndef WA_ARENA_H
#define WA_ARENA_H

#include "wasmactor.h"

typedef struct wa_arena {
    struct wa_chunk *chunk; // The newest.
    char *next;
    size_t left;
    size_t used;
} wa_arena;

// The memory is not zeroed.
void *wa_arena_take(wa_arena *arena, size_t size);
bool wa_arena_holds(const wa_arena *arena, const void *pointer);
// Frees everything, but may keep a small chunk for next time.
void wa_arena_reset(wa_arena *arena);
void wa_arena_free(wa_arena *arena);

// realloc that never returns null.
void *wa_resize(void *memory, size_t size);
// count * size, which must be a size that could be allocated.
size_t wa_times(size_t count, size_t size);

#endif
