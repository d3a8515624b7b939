#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "json.h"
#include "operation.h"
#include "room.h"
#include "scan.h"
#include "type.h"

static void encode(wa_buffer *out, const wa_type *type, const void *data);

// The length of the character of several bytes that starts here, or 0 if there is none.
static size_t sequence_length(const uint8_t *at, size_t left) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t len = (size_t)1 + (*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0);
    if (len == 1 || len > left || *at > 0xf4) return 0;
    uint32_t point = *at & (0x7fU >> len);
    for (size_t i = 1; i < len; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        point = point << 6 | (at[i] & 0x3fU);
    }
    return point >= least[len] && point <= 0x10ffff && (point < 0xd800 || point > 0xdfff) ? len : 0;
}

static void write_escape(wa_buffer *out, uint8_t c) {
    static const char hex[] = "0123456789abcdef";
    switch (c) {
    case '"': wa_write_string(out, "\\\""); break;
    case '\\': wa_write_string(out, "\\\\"); break;
    case '\n': wa_write_string(out, "\\n"); break;
    case '\r': wa_write_string(out, "\\r"); break;
    case '\t': wa_write_string(out, "\\t"); break;
    default:
        if (c >= 0x80) {
            wa_write_string(out, "\xef\xbf\xbd");
        } else {
            wa_write(out, (char[]){'\\', 'u', '0', '0', hex[c >> 4], hex[c & 15]}, 6);
        }
    }
}

void wa_write_quoted(wa_buffer *out, wa_text text) {
    const uint8_t *bytes = (const uint8_t *)(text.len ? text.ptr : "");
    size_t written = 0;
    wa_write_u8(out, '"');
    for (size_t i = 0; i < text.len;) {
        uint8_t c = bytes[i];
        size_t plain = c < 0x80 ? c >= ' ' && c != '"' && c != '\\' : sequence_length(bytes + i, text.len - i);
        i += plain;
        if (plain) continue;
        wa_write(out, bytes + written, i - written);
        write_escape(out, c);
        written = ++i;
    }
    wa_write(out, bytes + written, text.len - written);
    wa_write_u8(out, '"');
}

static void encode_unsigned(wa_buffer *out, uint64_t n) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + (n % 10));
    } while (n /= 10);
    wa_write(out, digits + start, sizeof digits - start);
}

static void encode_signed(wa_buffer *out, int64_t n) {
    if (n < 0) wa_write_u8(out, '-');
    encode_unsigned(out, n < 0 ? -(uint64_t)n : (uint64_t)n);
}

// It adds digits until the number reads back the same.
static void encode_float(wa_buffer *out, const wa_type *type, const void *data) {
    bool single = type->size == sizeof(float);
    double n = single ? *(const float *)data : *(const double *)data;
    if (!isfinite(n)) {
        wa_misuse("JSON has no number for %f; check for it first", n);
        return;
    }
    char text[32];
    int digits = single ? 6 : 15;
    do {
        snprintf(text, sizeof text, "%.*g", digits, n);
    } while (++digits <= 17 && (single ? strtof(text, NULL) : strtod(text, NULL)) != n);
    wa_write_string(out, text);
}

static void encode_enum(wa_buffer *out, const wa_type *type, const void *data) {
    uint64_t n = wa_load_unsigned(data, type->size);
    for (uint64_t i = 0; type->words[i]; i++) {
        if (i == n) {
            wa_write_quoted(out, wa_view(type->words[i]));
            return;
        }
    }
    wa_misuse("%llu is not a %s; use one of its constants", (unsigned long long)n, type->name);
}

static void encode_raw(wa_buffer *out, wa_text json) {
    if (json.len == 0) json = wa_view("null");
    wa_scanner s = wa_scan(json);
    wa_text value;
    if (!wa_scan_value(&s, &value) || !wa_scan_end(&s)) {
        wa_misuse("a wa_json holds %.200s, which is not JSON; for a string use wa_text", wa_cstr(json));
        return;
    }
    if (value.len > out->capacity - out->len) wa_buffer_grow(out, value.len);
    out->len += wa_compact(out->bytes + out->len, value);
}

static bool is_zero(const wa_type *type, const void *data) {
    switch (type->kind) {
    case WA_KIND_TEXT:
    case WA_KIND_JSON: return ((const wa_text *)data)->len == 0;
    case WA_KIND_LIST:
    case WA_KIND_MAP: return ((const wa_collection *)data)->len == 0;
    case WA_KIND_NULLABLE: return !*(const bool *)data;
    case WA_KIND_STRUCT:
        for (const wa_field *field = type->fields; field->name; field++) {
            if (!is_zero(field->type, (const char *)data + field->offset)) return false;
        }
        return true;
    default: return wa_load_unsigned(data, type->size) == 0;
    }
}

static void encode_member(wa_buffer *out, size_t index, wa_text key, const wa_type *type, const void *data) {
    if (index) wa_write_u8(out, ',');
    wa_write_quoted(out, key);
    wa_write_u8(out, ':');
    encode(out, type, data);
}

static void encode_struct(wa_buffer *out, const wa_type *type, const char *data) {
    size_t count = 0;
    wa_write_u8(out, '{');
    for (const wa_field *field = type->fields; field->name; field++) {
        if (field->hidden || (field->optional && is_zero(field->type, data + field->offset))) continue;
        encode_member(out, count++, wa_view(wa_field_name(field)), field->type, data + field->offset);
    }
    wa_write_u8(out, '}');
}

static void encode_list(wa_buffer *out, const wa_type *element, const wa_collection *list) {
    wa_write_u8(out, '[');
    for (size_t i = 0; i < list->len; i++) {
        if (i) wa_write_u8(out, ',');
        encode(out, element, list->at + (i * element->size));
    }
    wa_write_u8(out, ']');
}

static void encode_map(wa_buffer *out, const wa_type *type, const wa_collection *map) {
    wa_write_u8(out, '{');
    for (size_t i = 0; i < map->len; i++) {
        const char *entry = map->at + (i * type->entry_size);
        encode_member(out, i, *(const wa_text *)entry, type->element, entry + type->value_offset);
    }
    wa_write_u8(out, '}');
}

static void encode(wa_buffer *out, const wa_type *type, const void *data) {
    switch (type->kind) {
    case WA_KIND_BOOL: wa_write_string(out, *(const bool *)data ? "true" : "false"); break;
    case WA_KIND_INT: encode_signed(out, wa_load_signed(data, type->size)); break;
    case WA_KIND_UINT: encode_unsigned(out, wa_load_unsigned(data, type->size)); break;
    case WA_KIND_FLOAT: encode_float(out, type, data); break;
    case WA_KIND_ENUM: encode_enum(out, type, data); break;
    case WA_KIND_TEXT: wa_write_quoted(out, *(const wa_text *)data); break;
    case WA_KIND_JSON: encode_raw(out, *(const wa_text *)data); break;
    case WA_KIND_STRUCT: encode_struct(out, type, data); break;
    case WA_KIND_LIST: encode_list(out, type->element, data); break;
    case WA_KIND_MAP: encode_map(out, type, data); break;
    case WA_KIND_NULLABLE:
        if (*(const bool *)data) {
            encode(out, type->element, (const char *)data + type->value_offset);
        } else {
            wa_write_string(out, "null");
        }
    }
}

void wa_write_json(wa_buffer *out, wa_value value) {
    if (value.type) {
        encode(out, value.type, value.data);
    } else {
        wa_write_string(out, "{}");
    }
}

void wa_write_json_field(wa_buffer *out, wa_value value) {
    size_t start = wa_begin(out);
    wa_write_json(out, value);
    wa_end(out, start);
}
