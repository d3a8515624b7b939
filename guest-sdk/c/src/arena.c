#include "arena.h"

#include <stdlib.h>

#include "platform.h"

// AddressSanitizer is told which parts of a chunk are in use, so that it sees overruns and late reads.
#if !defined(__wasm__) && __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
enum { GAP = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum {
    ALIGNMENT = 8,     // Enough for every type that can be declared.
    SMALLEST = 256,    // An idle actor costs about this much.
    LARGEST = 1 << 20, // Bounds the unused end of a chunk.
    WORTH_KEEPING = 1 << 16,
};

#define MOST_BYTES (SIZE_MAX / 2)

typedef struct wa_chunk {
    struct wa_chunk *older;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
} wa_chunk;

void *wa_resize(void *memory, size_t size) {
    void *resized = realloc(memory, size);
    if (!resized) wa_platform_out_of_memory();
    return resized;
}

size_t wa_times(size_t count, size_t size) {
    size_t product;
    if (__builtin_mul_overflow(count, size, &product) || product > MOST_BYTES) wa_platform_out_of_memory();
    return product;
}

static void use(wa_arena *arena, wa_chunk *chunk) {
    arena->chunk = chunk;
    arena->next = chunk->bytes;
    arena->left = chunk->size;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
}

static void grow(wa_arena *arena, size_t least) {
    size_t size = arena->used < LARGEST ? arena->used + SMALLEST : LARGEST;
    if (size < least) size = least;
    wa_chunk *chunk = wa_resize(NULL, sizeof *chunk + size);
    *chunk = (wa_chunk){arena->chunk, size};
    use(arena, chunk);
}

void *wa_arena_take(wa_arena *arena, size_t size) {
    if (size > MOST_BYTES) wa_platform_out_of_memory();
    size_t padded = (size + GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (padded >= arena->left) grow(arena, padded);
    char *memory = arena->next;
    arena->next += padded;
    arena->left -= padded;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

bool wa_arena_holds(const wa_arena *arena, const void *pointer) {
    for (const wa_chunk *chunk = arena->chunk; chunk; chunk = chunk->older) {
        if ((uintptr_t)pointer - (uintptr_t)chunk->bytes < chunk->size) return true;
    }
    return false;
}

void wa_arena_free(wa_arena *arena) {
    while (arena->chunk) {
        wa_chunk *older = arena->chunk->older;
        free(arena->chunk);
        arena->chunk = older;
    }
    *arena = (wa_arena){0};
}

void wa_arena_reset(wa_arena *arena) {
    wa_chunk *kept = arena->chunk && arena->chunk->size <= WORTH_KEEPING ? arena->chunk : NULL;
    if (kept) arena->chunk = kept->older;
    wa_arena_free(arena);
    if (kept) {
        kept->older = NULL;
        use(arena, kept);
    }
}
