#include "snapshot.h"

#include "room.h"
#include "type.h"

// The first byte of a snapshot, which also keeps it from being empty.
enum { FORMAT = 1 };

static void save(wa_buffer *out, const wa_type *type, const void *data) {
    const char *bytes = data;
    const wa_collection *collection = type->kind == WA_KIND_LIST || type->kind == WA_KIND_MAP ? data : NULL;
    switch (type->kind) {
    case WA_KIND_TEXT:
    case WA_KIND_JSON: wa_write_text(out, *(const wa_text *)data); break;
    case WA_KIND_STRUCT:
        if (!type->fields->name) wa_write_u8(out, 0); // With a byte for every value, a count can be checked.
        for (const wa_field *field = type->fields; field->name; field++) save(out, field->type, bytes + field->offset);
        break;
    case WA_KIND_NULLABLE:
        wa_write_u8(out, *(const bool *)data);
        save(out, type->element, bytes + type->value_offset);
        break;
    case WA_KIND_LIST:
        wa_write_u32(out, (uint32_t)collection->len);
        for (size_t i = 0; i < collection->len; i++)
            save(out, type->element, collection->at + (i * type->element->size));
        break;
    case WA_KIND_MAP:
        wa_write_u32(out, (uint32_t)collection->len);
        for (size_t i = 0; i < collection->len; i++) {
            const char *entry = collection->at + (i * type->entry_size);
            wa_write_text(out, *(const wa_text *)entry);
            save(out, type->element, entry + type->value_offset);
        }
        break;
    default: wa_write(out, data, type->size);
    }
}

static void restore(wa_reader *in, const wa_type *type, void *into);

static void restore_collection(wa_reader *in, const wa_type *type, wa_collection *into) {
    size_t count = wa_read_u32(in);
    if (count > in->rest.len) in->failed = true;
    if (count == 0 || in->failed) return;
    if (type->kind == WA_KIND_LIST) {
        wa_list_reserve(into, type->element->size, count);
        while (count--) restore(in, type->element, wa_list_add(into, type->element->size));
        return;
    }
    wa_map_reserve(into, type->entry_size, count);
    while (count--) {
        char *entry = wa_map_put(into, type->entry_size, wa_read_bytes(in));
        restore(in, type->element, entry + type->value_offset);
    }
}

static void restore(wa_reader *in, const wa_type *type, void *into) {
    char *bytes = into;
    switch (type->kind) {
    case WA_KIND_BOOL: *(bool *)into = wa_read_u8(in); break;
    case WA_KIND_TEXT:
    case WA_KIND_JSON: *(wa_text *)into = wa_read_text(in); break;
    case WA_KIND_STRUCT:
        if (!type->fields->name) wa_read_u8(in);
        for (const wa_field *field = type->fields; field->name; field++)
            restore(in, field->type, bytes + field->offset);
        break;
    case WA_KIND_NULLABLE:
        *(bool *)into = wa_read_u8(in);
        restore(in, type->element, bytes + type->value_offset);
        break;
    case WA_KIND_LIST:
    case WA_KIND_MAP: restore_collection(in, type, into); break;
    default: wa_read(in, into, type->size);
    }
}

void wa_write_snapshot(wa_buffer *out, const wa_type *type, const void *data) {
    wa_write_u8(out, FORMAT);
    save(out, type, data);
}

void *wa_read_snapshot(wa_text snapshot, const wa_type *type) {
    wa_reader in = {.rest = snapshot};
    if (wa_read_u8(&in) != FORMAT) return NULL;
    void *value = wa_alloc(type->size);
    restore(&in, type, value);
    return in.failed || in.rest.len ? NULL : value;
}

static uint64_t shape(uint64_t hash, const wa_type *type) {
    char traits[] = {(char)type->kind, (char)(type->kind <= WA_KIND_ENUM ? type->size : 0)};
    hash = wa_hash(hash, (wa_text){traits, sizeof traits});
    for (const wa_field *field = type->fields; field && field->name; field++) {
        hash = shape(wa_hash(hash, wa_view(field->name)), field->type);
    }
    for (const char *const *word = type->words; word && *word; word++) hash = wa_hash(hash, wa_view(*word));
    return wa_hash(type->element ? shape(hash, type->element) : hash, wa_view("end"));
}

uint64_t wa_shape(const wa_type *type) { return shape(FORMAT, type); }
