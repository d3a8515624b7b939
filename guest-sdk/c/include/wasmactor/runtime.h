// What any handler may call.
#ifndef WASMACTOR_RUNTIME_H
#define WASMACTOR_RUNTIME_H

#include "macros.h"

WA_BEGIN_

typedef enum wa_level { WA_DEBUG, WA_INFO, WA_WARN, WA_ERROR } wa_level;

// Writes a line to the host's log, with the actor's name.
void wa_log(wa_level level, const char *format, ...) WA_PRINTF_(2);

// Fails the turn, with this file and line, and changes nothing. So does a failed assert.
#define wa_panic(...) wa_panic_at(__func__, __FILE__, __LINE__, __VA_ARGS__)
void wa_panic_at(const char *function, const char *file, int line, const char *format, ...) WA_PRINTF_(4)
    __attribute__((noreturn));

// Zeroed memory that lives until the handler returns. It is never null.
void *wa_alloc(size_t size) __attribute__((returns_nonnull));

// The operation's random numbers, which rand() and random() draw on too. They are not for secrets.
uint64_t wa_random(void);

WA_END_

#endif
