#include <math.h>
#include <stdlib.h>

#include "json.h"
#include "room.h"
#include "scan.h"
#include "type.h"

typedef struct decoder {
    wa_scanner s;
    wa_mode mode;
    const char *path; // To the problem. It is built on the way out.
} decoder;

static bool decode(decoder *d, const wa_type *type, void *into);

static bool fail(decoder *d, const char *problem) { return wa_scan_fail(&d->s, problem); }

static bool in_field(decoder *d, wa_text name) {
    d->path = wa_format(".%s%s", wa_cstr(name), d->path).ptr;
    return false;
}

static bool at_number(decoder *d) {
    char c = wa_peek(&d->s);
    return c == '-' || (c >= '0' && c <= '9');
}

static bool scale(uint64_t *n, int64_t zeros) {
    for (; *n && zeros > 0; zeros--) {
        if (*n > UINT64_MAX / 10) return false;
        *n *= 10;
    }
    return true;
}

// Exact, whatever the spelling: 1.0 and 1e2 are integers. False if it is no integer of 64 bits.
static bool magnitude_of(wa_text number, uint64_t *n) {
    int64_t zeros = 0; // Digits that have been read and not yet multiplied in.
    int64_t decimals = 0;
    bool in_fraction = false;
    size_t i = number.ptr[0] == '-';
    for (*n = 0; i < number.len && (number.ptr[i] | 0x20) != 'e'; i++) {
        if (number.ptr[i] == '.') {
            in_fraction = true;
            continue;
        }
        decimals += in_fraction;
        zeros++;
        if (number.ptr[i] == '0') continue;
        if (!scale(n, zeros) || __builtin_add_overflow(*n, (uint64_t)(number.ptr[i] - '0'), n)) return false;
        zeros = 0;
    }
    int64_t exponent = 0;
    bool shrinks = false;
    for (i++; i < number.len; i++) {
        shrinks |= number.ptr[i] == '-';
        if (number.ptr[i] >= '0' && exponent < INT32_MAX) exponent = exponent * 10 + (number.ptr[i] - '0');
    }
    zeros += (shrinks ? -exponent : exponent) - decimals;
    return *n == 0 || (zeros >= 0 && scale(n, zeros));
}

static bool decode_integer(decoder *d, const wa_type *type, void *into) {
    wa_text number;
    if (!at_number(d)) return fail(d, "must be an integer");
    if (!wa_scan_number(&d->s, &number)) return false;
    bool negative = number.ptr[0] == '-';
    uint64_t most = wa_largest(type);
    if (negative) most = type->kind == WA_KIND_INT ? most + 1 : 0;
    uint64_t n;
    if (!magnitude_of(number, &n) || n > most)
        return fail(d, wa_format("must be an integer that fits %s", type->name).ptr);
    if (negative) n = -n;
    memcpy(into, &n, type->size);
    return true;
}

static bool decode_float(decoder *d, const wa_type *type, void *into) {
    wa_text number;
    if (!at_number(d)) return fail(d, "must be a number");
    if (!wa_scan_number(&d->s, &number)) return false;
    double n;
    if (type->size == sizeof(float)) {
        n = *(float *)into = strtof(wa_cstr(number), NULL);
    } else {
        n = *(double *)into = strtod(wa_cstr(number), NULL);
    }
    return isfinite(n) || fail(d, wa_format("must be a number that fits %s", type->name).ptr);
}

static bool view_string(decoder *d, wa_text *string) {
    if (wa_peek(&d->s) == '"') return wa_scan_string(&d->s, string);
    fail(d, "must be a string");
    return false;
}

static bool decode_text(decoder *d, wa_text *into) {
    wa_text view;
    if (!view_string(d, &view)) return false;
    *into = wa_strn(view.ptr, view.len);
    return true;
}

static bool decode_enum(decoder *d, const wa_type *type, void *into) {
    wa_text word;
    if (!view_string(d, &word)) return false;
    for (uint64_t i = 0; type->words[i]; i++) {
        if (wa_is(word, type->words[i])) {
            memcpy(into, &i, type->size);
            return true;
        }
    }
    return fail(d, wa_format("\"%s\" is not a %s", wa_cstr(word), type->name).ptr);
}

static bool decode_raw(decoder *d, wa_json *into) {
    wa_text value;
    if (!wa_scan_value(&d->s, &value)) return false;
    char *copy = wa_alloc(value.len + 1);
    into->text = (wa_text){copy, wa_compact(copy, value)};
    return true;
}

static const wa_field *field_named(const wa_type *type, wa_text key) {
    for (const wa_field *field = type->fields; field->name; field++) {
        if (!field->hidden && wa_is(key, wa_field_name(field))) return field;
    }
    return NULL;
}

static bool has_required(decoder *d, const wa_type *type, uint64_t seen) {
    for (const wa_field *field = type->fields; field->name; field++, seen >>= 1) {
        if (!(seen & 1) && wa_field_is_required(field)) {
            return fail(d, "is missing") || in_field(d, wa_view(wa_field_name(field)));
        }
    }
    return true;
}

static bool decode_struct(decoder *d, const wa_type *type, char *into) {
    if (!wa_take(&d->s, '{')) return fail(d, "must be an object");
    uint64_t seen = 0;
    for (size_t i = 0; wa_scan_more(&d->s, '}', i); i++) {
        wa_text key;
        wa_text ignored;
        if (!wa_scan_key(&d->s, &key)) return false;
        const wa_field *field = field_named(type, key);
        if (field) {
            seen |= UINT64_C(1) << (field - type->fields);
            if (field->optional && field->type->kind != WA_KIND_JSON && wa_take_word(&d->s, "null")) continue;
            if (!decode(d, field->type, into + field->offset)) return in_field(d, key);
        } else if (d->mode == WA_STRICT) {
            return fail(d, "is not a known field") || in_field(d, key);
        } else if (!wa_scan_value(&d->s, &ignored)) {
            return false;
        }
    }
    return !d->s.problem && (d->mode == WA_LENIENT || has_required(d, type, seen));
}

static bool decode_list(decoder *d, const wa_type *type, wa_collection *list) {
    if (!wa_take(&d->s, '[')) return fail(d, "must be an array");
    *list = (wa_collection){0};
    for (size_t i = 0; wa_scan_more(&d->s, ']', i); i++) {
        if (!decode(d, type->element, wa_list_add(list, type->element->size))) {
            d->path = wa_format("[%zu]%s", i, d->path).ptr;
            return false;
        }
    }
    return !d->s.problem;
}

static bool decode_map(decoder *d, const wa_type *type, wa_collection *map) {
    if (!wa_take(&d->s, '{')) return fail(d, "must be an object");
    *map = (wa_collection){0};
    for (size_t i = 0; wa_scan_more(&d->s, '}', i); i++) {
        wa_text key;
        if (!wa_scan_key(&d->s, &key)) return false;
        char *entry = wa_map_put(map, type->entry_size, key);
        if (!decode(d, type->element, entry + type->value_offset)) return in_field(d, key);
    }
    wa_map_sort(map, type->entry_size); // The order in which keys were written must not show.
    return !d->s.problem;
}

static bool decode(decoder *d, const wa_type *type, void *into) {
    bool may_be_null = type->kind == WA_KIND_NULLABLE || (d->mode == WA_LENIENT && type->kind != WA_KIND_JSON);
    if (may_be_null && wa_take_word(&d->s, "null")) return true;
    switch (type->kind) {
    case WA_KIND_BOOL:
        *(bool *)into = wa_take_word(&d->s, "true");
        return *(bool *)into || wa_take_word(&d->s, "false") || fail(d, "must be true or false");
    case WA_KIND_INT:
    case WA_KIND_UINT: return decode_integer(d, type, into);
    case WA_KIND_FLOAT: return decode_float(d, type, into);
    case WA_KIND_ENUM: return decode_enum(d, type, into);
    case WA_KIND_TEXT: return decode_text(d, into);
    case WA_KIND_JSON: return decode_raw(d, into);
    case WA_KIND_STRUCT: return decode_struct(d, type, into);
    case WA_KIND_NULLABLE: *(bool *)into = true; return decode(d, type->element, (char *)into + type->value_offset);
    case WA_KIND_LIST: return decode_list(d, type, into);
    case WA_KIND_MAP: return decode_map(d, type, into);
    }
    return false;
}

const char *wa_read_json(wa_text json, const wa_type *type, wa_mode mode, void *into) {
    decoder d = {.s = wa_scan(json), .mode = mode, .path = ""};
    if (decode(&d, type, into) && wa_scan_end(&d.s)) return NULL;
    return *d.path ? wa_format("%s: %s", d.path + (*d.path == '.'), d.s.problem).ptr : d.s.problem;
}
