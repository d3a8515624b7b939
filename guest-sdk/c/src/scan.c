#include "scan.h"

#include <string.h>

// As deep as the host lets JSON be.
enum { MAX_DEPTH = 10000 };

static const char malformed[] = "malformed JSON";

wa_scanner wa_scan(wa_text json) {
    const char *start = json.len ? json.ptr : "";
    return (wa_scanner){.at = start, .end = start + json.len};
}

bool wa_scan_fail(wa_scanner *s, const char *problem) {
    if (!s->problem) s->problem = problem;
    return false;
}

static bool is_space(char c) { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t'); }

char wa_peek(wa_scanner *s) {
    for (; s->at < s->end; s->at++) {
        if (!is_space(*s->at)) return *s->at;
    }
    return '\0';
}

bool wa_take(wa_scanner *s, char c) {
    if (wa_peek(s) != c) return false;
    s->at++;
    return true;
}

bool wa_take_word(wa_scanner *s, const char *word) {
    if (wa_peek(s) != *word) return false;
    size_t len = strlen(word);
    if ((size_t)(s->end - s->at) < len || memcmp(s->at, word, len) != 0) return false;
    s->at += len;
    return true;
}

bool wa_scan_end(wa_scanner *s) {
    wa_peek(s);
    return s->at == s->end || wa_scan_fail(s, malformed);
}

bool wa_scan_more(wa_scanner *s, char closing, size_t index) {
    if (wa_take(s, closing)) return false;
    return index == 0 || wa_take(s, ',') || wa_scan_fail(s, malformed);
}

// Four hex digits as a number, or -1.
static int32_t hex_at(const char *at, const char *end) {
    if (end - at < 4) return -1;
    int32_t n = 0;
    for (int i = 0; i < 4; i++) {
        int lower = at[i] | 0x20;
        if (at[i] >= '0' && at[i] <= '9') {
            n = (n * 16) + at[i] - '0';
        } else if (lower >= 'a' && lower <= 'f') {
            n = (n * 16) + lower - 'a' + 10;
        } else {
            return -1;
        }
    }
    return n;
}

// What a backslash and this letter stand for, or NUL.
static char escaped_by(char letter) {
    static const char letters[] = "\"\\/bfnrt";
    const char *found = strchr(letters, letter);
    return "\"\\/\b\f\n\r\t"[found ? (size_t)(found - letters) : sizeof letters - 1];
}

static bool skip_string(wa_scanner *s, bool *has_escapes) {
    if (!wa_take(s, '"')) return wa_scan_fail(s, malformed);
    for (const char *at = s->at; at < s->end && (uint8_t)*at >= ' '; at++) {
        if (*at == '"') {
            s->at = at + 1;
            return true;
        }
        if (*at != '\\') continue;
        *has_escapes = true;
        at++;
        if (at == s->end || (*at == 'u' ? hex_at(at + 1, s->end) < 0 : !escaped_by(*at))) break;
    }
    return wa_scan_fail(s, malformed);
}

static char *put_utf8(char *out, int32_t point) {
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(leads[following] | point >> (6 * following));
    while (following--) *out++ = (char)(0x80 | (point >> (6 * following) & 0x3f));
    return out;
}

static wa_text unescape(const char *at, const char *end) {
    char *start = wa_alloc((size_t)(end - at) + 1);
    char *out = start;
    while (at < end) {
        if (*at != '\\') {
            *out++ = *at++;
        } else if (at[1] != 'u') {
            *out++ = escaped_by(at[1]);
            at += 2;
        } else {
            int32_t point = hex_at(at + 2, end);
            at += 6;
            int32_t low = end - at >= 6 && at[0] == '\\' && at[1] == 'u' ? hex_at(at + 2, end) : 0;
            if ((point & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00) {
                point = 0x10000 + ((point & 0x3ff) << 10) + (low & 0x3ff);
                at += 6;
            } else if ((point & 0xf800) == 0xd800) {
                point = 0xfffd;
            }
            out = put_utf8(out, point);
        }
    }
    return (wa_text){start, (size_t)(out - start)};
}

bool wa_scan_string(wa_scanner *s, wa_text *string) {
    wa_peek(s);
    const char *quote = s->at;
    bool has_escapes = false;
    if (!skip_string(s, &has_escapes)) return false;
    *string = has_escapes ? unescape(quote + 1, s->at - 1) : (wa_text){quote + 1, (size_t)(s->at - quote) - 2};
    return true;
}

static bool skip_colon(wa_scanner *s) { return wa_take(s, ':') || wa_scan_fail(s, malformed); }

bool wa_scan_key(wa_scanner *s, wa_text *key) { return wa_scan_string(s, key) && skip_colon(s); }

static bool skip_byte(wa_scanner *s, char c) {
    if (s->at == s->end || *s->at != c) return false;
    s->at++;
    return true;
}

static bool skip_digits(wa_scanner *s) {
    const char *start = s->at;
    while (s->at < s->end && *s->at >= '0' && *s->at <= '9') s->at++;
    return s->at > start || wa_scan_fail(s, malformed);
}

static bool skip_number(wa_scanner *s) {
    skip_byte(s, '-');
    if (!skip_byte(s, '0') && !skip_digits(s)) return false;
    if (skip_byte(s, '.') && !skip_digits(s)) return false;
    if (!skip_byte(s, 'e') && !skip_byte(s, 'E')) return true;
    if (!skip_byte(s, '+')) skip_byte(s, '-');
    return skip_digits(s);
}

bool wa_scan_number(wa_scanner *s, wa_text *number) {
    wa_peek(s);
    const char *start = s->at;
    if (!skip_number(s)) return false;
    *number = (wa_text){start, (size_t)(s->at - start)};
    return true;
}

static bool skip_scalar(wa_scanner *s) {
    bool has_escapes;
    if (wa_peek(s) == '"') return skip_string(s, &has_escapes);
    return wa_take_word(s, "null") || wa_take_word(s, "true") || wa_take_word(s, "false") || skip_number(s);
}

// A loop, so that deep values need no deep stack.
static bool skip_value(wa_scanner *s) {
    char closing[MAX_DEPTH];
    size_t depth = 0;
    for (;;) {
        size_t index = 1;
        char first = wa_peek(s);
        if (first == '[' || first == '{') {
            if (depth == MAX_DEPTH) return wa_scan_fail(s, "the JSON nests too deeply");
            closing[depth++] = first == '[' ? ']' : '}';
            s->at++;
            index = 0;
        } else if (!skip_scalar(s)) {
            return false;
        }
        for (; depth > 0 && !wa_scan_more(s, closing[depth - 1], index); depth--, index = 1) {
            if (s->problem) return false;
        }
        if (depth == 0) return true;
        bool has_escapes;
        if (closing[depth - 1] == '}' && !(skip_string(s, &has_escapes) && skip_colon(s))) return false;
    }
}

bool wa_scan_value(wa_scanner *s, wa_text *value) {
    wa_peek(s);
    const char *start = s->at;
    if (!skip_value(s)) return false;
    *value = (wa_text){start, (size_t)(s->at - start)};
    return true;
}

size_t wa_compact(char *into, wa_text json) {
    size_t len = 0;
    bool in_string = false;
    for (size_t i = 0; i < json.len; i++) {
        char c = json.ptr[i];
        if (in_string || !is_space(c)) into[len++] = c;
        if (c == '\\') into[len++] = json.ptr[++i];
        if (c == '"') in_string = !in_string;
    }
    return len;
}
