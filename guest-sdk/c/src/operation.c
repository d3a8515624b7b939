#include "operation.h"

#include <stdio.h>
#include <string.h>

#include "platform.h"

// For what is made outside any operation: by a test, or by a C++ constructor.
static wa_arena lasting;

wa_operation wa_current = {.arena = &lasting};

enum { MAX_MESSAGE = 1024 };

void *wa_alloc(size_t size) { return memset(wa_arena_take(wa_current.arena, size), 0, size); }

// SplitMix64. Appliers may draw on it, so it must never change.
uint64_t wa_random(void) {
    uint64_t z = wa_current.random += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

void wa_log(wa_level level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wa_text line = wa_vformat(format, arguments);
    va_end(arguments);
    wa_platform_log(level, line);
}

void wa_misuse(const char *format, ...) {
    if (wa_current.misuse) return;
    va_list arguments;
    va_start(arguments, format);
    wa_current.misuse = wa_vformat(format, arguments).ptr;
    va_end(arguments);
}

// It allocates nothing, since the heap may be what is wrong.
void wa_panic_at(const char *function, const char *file, int line, const char *format, ...) {
    static char detail[2 * MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, MAX_MESSAGE, format, arguments);
    va_end(arguments);
    size_t len = strlen(detail);
    snprintf(detail + len, sizeof detail - len, "\n\tat %s (%s:%d)", function, file, line);
    wa_platform_panic(detail);
}
