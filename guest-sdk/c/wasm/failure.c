// C cannot unwind in Wasm, so these end the instance. The host reports their words, and unless those begin with
// "panic", the functions on the stack.
#include <stdio.h>
#include <stdlib.h>

#include "../src/platform.h"

static inline __attribute__((always_inline)) _Noreturn void end(const char *prefix, const char *words) {
    fputs(prefix, stderr);
    fputs(words, stderr);
    fputs("\n", stderr);
    __builtin_trap();
}

void wa_platform_panic(const char *detail) { end("panic: ", detail); }

void wa_platform_out_of_memory(void) { end("", "an allocation failed"); }

void abort(void) { end("", "abort() was called"); }

// Address 0 can be written in Wasm, so an unchecked null from malloc would corrupt memory that actors share.
// The build has the linker send every call here.
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

static void *checked(void *memory, bool wanted) {
    if (!memory && wanted) wa_platform_out_of_memory();
    return memory;
}

void *__wrap_malloc(size_t size) { return checked(__real_malloc(size), size); }
void *__wrap_calloc(size_t count, size_t size) { return checked(__real_calloc(count, size), count && size); }
void *__wrap_realloc(void *memory, size_t size) { return checked(__real_realloc(memory, size), size); }
