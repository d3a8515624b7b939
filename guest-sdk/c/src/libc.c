// These replace the C library's own, whose state would pass from one actor to the next and differ in a replay.
#include <stdlib.h>

#include "operation.h"

int rand(void) { return (int)(wa_random() % ((uint64_t)RAND_MAX + 1)); }
void srand(unsigned seed) { wa_current.random = seed; }
long random(void) { return (long)(wa_random() >> 33); }
void srandom(unsigned seed) { wa_current.random = seed; }

double drand48(void) { return (double)(wa_random() >> 11) * 0x1p-53; }
long lrand48(void) { return random(); }
long mrand48(void) { return (int32_t)wa_random(); }
void srand48(long seed) { wa_current.random = (uint32_t)seed; }

#if defined(__wasm__) || defined(__linux__)
#ifdef __GLIBC__
typedef unsigned line_number;
#else
typedef int line_number;
#endif

_Noreturn void __assert_fail(const char *condition, const char *file, line_number line, const char *function) {
    wa_panic_at(function, file, (int)line, "assertion failed: %s", condition);
}
#endif
