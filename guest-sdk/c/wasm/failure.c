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

// The build has the compiler check a behaviour's pointers, array indexes and signed arithmetic, and call these.
typedef struct place {
    const char *file;
    int line;
} place;

void __ubsan_handle_type_mismatch_v1_abort(const place *at, uintptr_t pointer) {
    (void)pointer;
    wa_panic_at("a dereference", at->file, at->line, "a null pointer was used");
}

void __ubsan_handle_out_of_bounds_abort(const place *at, uintptr_t index) {
    (void)index;
    wa_panic_at("a subscript", at->file, at->line, "an index is outside its array");
}

static void overflowed(const char *operation, const place *at) {
    wa_panic_at(operation, at->file, at->line, "a signed integer overflowed");
}

// The operands are unused, but Wasm links a call only to a function of the same type.
void __ubsan_handle_add_overflow_abort(const place *at, uintptr_t, uintptr_t) { overflowed("an addition", at); }
void __ubsan_handle_sub_overflow_abort(const place *at, uintptr_t, uintptr_t) { overflowed("a subtraction", at); }
void __ubsan_handle_mul_overflow_abort(const place *at, uintptr_t, uintptr_t) { overflowed("a multiplication", at); }
void __ubsan_handle_divrem_overflow_abort(const place *at, uintptr_t, uintptr_t) { overflowed("a division", at); }
void __ubsan_handle_negate_overflow_abort(const place *at, uintptr_t) { overflowed("a negation", at); }

static void *checked(void *memory, bool wanted) {
    if (!memory && wanted) wa_platform_out_of_memory();
    return memory;
}

// checked.h sends a behaviour's calls here.
void wa_abort(void) { end("", "abort() was called"); }
void *wa_checked_malloc(size_t size) { return checked(malloc(size), size); }
void *wa_checked_calloc(size_t count, size_t size) { return checked(calloc(count, size), count && size); }
void *wa_checked_realloc(void *memory, size_t size) { return checked(realloc(memory, size), size); }
