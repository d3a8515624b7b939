#include <stdio.h>
#include <string.h>

#include "operation.h"

wa_text wa_strn(const char *bytes, size_t len) {
    if (len == 0) return (wa_text){"", 0};
    char *copy = wa_arena_take(wa_current.arena, wa_times(len, 1) + 1);
    memcpy(copy, bytes, len);
    copy[len] = '\0';
    return (wa_text){copy, len};
}

wa_text wa_str(const char *string) { return wa_strn(string, string ? strlen(string) : 0); }

wa_text wa_vformat(const char *format, va_list arguments) {
    if (!strchr(format, '%')) return wa_str(format);
    va_list again;
    va_copy(again, arguments);
    char small[256];
    int len = vsnprintf(small, sizeof small, format, arguments);
    wa_text text;
    if (len < (int)sizeof small) {
        text = wa_strn(small, len < 0 ? 0 : (size_t)len);
    } else {
        char *large = wa_arena_take(wa_current.arena, (size_t)len + 1);
        vsnprintf(large, (size_t)len + 1, format, again);
        text = (wa_text){large, (size_t)len};
    }
    va_end(again);
    return text;
}

wa_text wa_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wa_text text = wa_vformat(format, arguments);
    va_end(arguments);
    return text;
}

wa_json wa_raw(const char *json) { return (wa_json){wa_str(json)}; }

// It copies, because a text that was cut from another has no NUL at its end.
const char *wa_cstr(wa_text text) { return wa_strn(text.ptr, text.len).ptr; }

bool wa_equal(wa_text a, wa_text b) { return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0); }

bool wa_is(wa_text text, const char *string) {
    for (size_t i = 0; i < text.len; i++) {
        if (string[i] == '\0' || string[i] != text.ptr[i]) return false;
    }
    return string[text.len] == '\0';
}

static bool is_unreserved(uint8_t c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || (c && strchr("-._~", c));
}

wa_text wa_url_escape(wa_text text) {
    static const char digits[] = "0123456789ABCDEF";
    char *escaped = wa_alloc((3 * text.len) + 1);
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        uint8_t c = (uint8_t)text.ptr[i];
        if (is_unreserved(c)) {
            escaped[len++] = (char)c;
            continue;
        }
        escaped[len++] = '%';
        escaped[len++] = digits[c / 16];
        escaped[len++] = digits[c % 16];
    }
    return (wa_text){escaped, len};
}
