// JSON's grammar. A function that returns false has left a problem in the scanner.
#ifndef WA_SCAN_H
#define WA_SCAN_H

#include "wasmactor.h"

typedef struct wa_scanner {
    const char *at, *end;
    const char *problem;
} wa_scanner;

wa_scanner wa_scan(wa_text json);
bool wa_scan_fail(wa_scanner *s, const char *problem);

// The next byte after any white space, or NUL at the end.
char wa_peek(wa_scanner *s);
// These two take what is asked for if it is next. If not, that is no problem.
bool wa_take(wa_scanner *s, char c);
bool wa_take_word(wa_scanner *s, const char *word);
bool wa_scan_end(wa_scanner *s);

// After the opening bracket: whether there is an element with this index. If not, see whether there is a problem.
bool wa_scan_more(wa_scanner *s, char closing, size_t index);

// The result is unescaped, and may be a view of the input.
bool wa_scan_string(wa_scanner *s, wa_text *string);
bool wa_scan_key(wa_scanner *s, wa_text *key);
bool wa_scan_number(wa_scanner *s, wa_text *number);
// Any value, as it is written.
bool wa_scan_value(wa_scanner *s, wa_text *value);

// Copies valid JSON less its white space, and returns the length.
size_t wa_compact(char *into, wa_text json);

#endif
