// Texts, and JSON that is kept as text.
#ifndef WASMACTOR_TEXT_H
#define WASMACTOR_TEXT_H

#include "macros.h"

WA_BEGIN_

// UTF-8 that never changes, and may hold NUL. The zero value is empty, with a null ptr: see wa_cstr.
typedef struct wa_text {
    const char *ptr;
    size_t len;
} wa_text;

// Any JSON value, unchanged but for white space. The zero value is null.
typedef struct wa_json {
    wa_text text;
} wa_json;

// These copy their arguments, so a buffer on the stack or a std::string is safe to pass.
wa_text wa_str(const char *string);
wa_text wa_strn(const char *bytes, size_t len);
wa_text wa_format(const char *format, ...) WA_PRINTF_(1);
wa_json wa_raw(const char *json);

// Percent-encodes a text, so that it stays one segment of a path or one value of a query.
wa_text wa_url_escape(wa_text text);

// The text as a C string, never null.
const char *wa_cstr(wa_text text);

bool wa_equal(wa_text a, wa_text b);
bool wa_is(wa_text text, const char *string);

WA_END_

#endif
