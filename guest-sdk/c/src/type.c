#include "type.h"

#include <string.h>

#define BUILT_IN(T, its_kind) const wa_type wa_type_##T = {.name = #T, .kind = (its_kind), .size = sizeof(T)}

BUILT_IN(bool, WA_KIND_BOOL);
BUILT_IN(int, WA_KIND_INT);
BUILT_IN(int8_t, WA_KIND_INT);
BUILT_IN(int16_t, WA_KIND_INT);
BUILT_IN(int32_t, WA_KIND_INT);
BUILT_IN(int64_t, WA_KIND_INT);
BUILT_IN(uint8_t, WA_KIND_UINT);
BUILT_IN(uint16_t, WA_KIND_UINT);
BUILT_IN(uint32_t, WA_KIND_UINT);
BUILT_IN(uint64_t, WA_KIND_UINT);
BUILT_IN(float, WA_KIND_FLOAT);
BUILT_IN(double, WA_KIND_FLOAT);
BUILT_IN(wa_text, WA_KIND_TEXT);
BUILT_IN(wa_json, WA_KIND_JSON);

const wa_type wa_empty_type = {.name = "", .kind = WA_KIND_STRUCT, .size = 1, .fields = &(const wa_field){0}};

bool wa_same_type(const wa_type *a, const wa_type *b) { return a == b || strcmp(a->name, b->name) == 0; }

static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

wa_text wa_wire_name(const wa_type *type) {
    const char *name = type->name;
    char *snake = wa_alloc((2 * strlen(name)) + 1);
    size_t len = 0;
    for (const char *c = name; *c; c++) {
        bool starts_word = c > name && is_upper(*c) && c[-1] != '_' && (!is_upper(c[-1]) || is_lower(c[1]));
        if (starts_word) snake[len++] = '_';
        snake[len++] = (char)(is_upper(*c) ? *c - 'A' + 'a' : *c);
    }
    return (wa_text){snake, len};
}

uint64_t wa_load_unsigned(const void *data, size_t size) {
    uint64_t n = 0;
    memcpy(&n, data, size);
    return n;
}

int64_t wa_load_signed(const void *data, size_t size) {
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (int64_t)((wa_load_unsigned(data, size) ^ sign) - sign);
}

uint64_t wa_largest(const wa_type *type) { return UINT64_MAX >> (64 - 8 * type->size + (type->kind == WA_KIND_INT)); }

uint64_t wa_hash(uint64_t hash, wa_text text) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    for (size_t i = 0; i < text.len; i++) hash = (hash ^ (hash >> 29) ^ (uint8_t)text.ptr[i]) * odd;
    return (hash ^ (hash >> 32) ^ text.len) * odd;
}
