#include "json.h"
#include "type.h"

static void write_keywords(wa_buffer *out, const wa_type *type, wa_rigour rigour, bool nullable);
static void write_schema(wa_buffer *out, const wa_type *type, wa_rigour rigour);

// The host checks the bounds, so that it can refuse a tell before it accepts it.
static void write_bounds(wa_buffer *out, const wa_type *type) {
    uint64_t most = wa_largest(type);
    wa_write_string(out, ",\"minimum\":");
    wa_write_json(out, WA(int64_t, type->kind == WA_KIND_INT ? -(int64_t)most - 1 : 0));
    wa_write_string(out, ",\"maximum\":");
    wa_write_json(out, WA(uint64_t, most));
}

static void write_words(wa_buffer *out, const wa_type *type, bool nullable) {
    wa_write_string(out, ",\"enum\":[");
    for (size_t i = 0; type->words[i]; i++) {
        if (i) wa_write_u8(out, ',');
        wa_write_quoted(out, wa_view(type->words[i]));
    }
    wa_write_string(out, nullable ? ",null]" : "]");
}

static void write_fields(wa_buffer *out, const wa_type *type, wa_rigour rigour) {
    size_t count = 0;
    for (const wa_field *field = type->fields; field->name; field++) {
        if (field->hidden) continue;
        wa_write_string(out, count++ ? "," : ",\"properties\":{");
        wa_write_quoted(out, wa_view(wa_field_name(field)));
        wa_write_string(out, ":{");
        write_keywords(out, field->type, rigour, field->optional);
        wa_write_u8(out, '}');
    }
    if (count) wa_write_u8(out, '}');
    count = 0;
    for (const wa_field *field = type->fields; field->name; field++) {
        if (rigour == WA_STORED ? field->optional : !wa_field_is_required(field)) continue;
        wa_write_string(out, count++ ? "," : ",\"required\":[");
        wa_write_quoted(out, wa_view(wa_field_name(field)));
    }
    if (count) wa_write_u8(out, ']');
    if (rigour != WA_LAX) wa_write_string(out, ",\"additionalProperties\":false");
}

static void write_keywords(wa_buffer *out, const wa_type *type, wa_rigour rigour, bool nullable) {
    static const char *const names[] = {
        [WA_KIND_BOOL] = "boolean",  [WA_KIND_INT] = "integer", [WA_KIND_UINT] = "integer",
        [WA_KIND_FLOAT] = "number",  [WA_KIND_ENUM] = "string", [WA_KIND_TEXT] = "string",
        [WA_KIND_STRUCT] = "object", [WA_KIND_LIST] = "array",  [WA_KIND_MAP] = "object",
    };
    if (type->kind == WA_KIND_JSON) return;
    if (type->kind == WA_KIND_NULLABLE) {
        write_keywords(out, type->element, rigour, true);
        return;
    }
    wa_write_string(out, nullable ? "\"type\":[" : "\"type\":");
    wa_write_quoted(out, wa_view(names[type->kind]));
    if (nullable) wa_write_string(out, ",\"null\"]");
    switch (type->kind) {
    case WA_KIND_INT:
    case WA_KIND_UINT: write_bounds(out, type); break;
    case WA_KIND_ENUM: write_words(out, type, nullable); break;
    case WA_KIND_STRUCT: write_fields(out, type, rigour); break;
    case WA_KIND_LIST:
    case WA_KIND_MAP:
        wa_write_string(out, type->kind == WA_KIND_LIST ? ",\"items\":" : ",\"additionalProperties\":");
        write_schema(out, type->element, rigour);
        break;
    default: break;
    }
}

static void write_schema(wa_buffer *out, const wa_type *type, wa_rigour rigour) {
    wa_write_u8(out, '{');
    write_keywords(out, type, rigour, false);
    wa_write_u8(out, '}');
}

wa_json wa_schema_of(const wa_type *type, wa_rigour rigour) {
    wa_buffer buffer = {0};
    write_schema(&buffer, type, rigour);
    wa_json schema = {wa_strn(buffer.bytes, buffer.len)};
    wa_buffer_free(&buffer);
    return schema;
}
