#ifndef SUPPORT_H
#define SUPPORT_H

#include "../src/json.h"
#include "../src/snapshot.h"
#include "../testkit/kit.h"

#define STRING(...) #__VA_ARGS__
#define JSON(...) WA_JSON(#__VA_ARGS__)

static inline bool mentions(const char *text, const char *part) { return text && strstr(text, part); }

#define check_mentions(text, part)                                                                                     \
    do {                                                                                                               \
        const char *got = (text);                                                                                      \
        WA_HERE_(mentions(got, part) ? (void)0 : wa_test_fail("\"%s\" lacks \"%s\"", got ? got : "", part));           \
    } while (0)

static inline size_t below(size_t bound) { return (size_t)(wa_random() % bound); }

#endif
