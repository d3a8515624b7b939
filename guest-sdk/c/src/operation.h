// The operation in progress. It is global so that wa_str, rand and their like need no extra argument.
#ifndef WA_OPERATION_H
#define WA_OPERATION_H

#include <stdarg.h>

#include "arena.h"

typedef struct wa_operation {
    wa_arena *arena; // The actor's while its state may change; otherwise one that ends with the operation.
    bool running;
    int64_t time;
    uint64_t random;
    const char *misuse; // The first, if any.
} wa_operation;

extern wa_operation wa_current;

// Fails the operation once the handler has returned, which leaves the instance sound.
void wa_misuse(const char *format, ...) WA_PRINTF_(1);

wa_text wa_vformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

#endif
