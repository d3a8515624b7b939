#include "../src/room.h"
#include "kit.h"

static const char *in_collection(const wa_arena *arena, const wa_type *type, const wa_collection *collection) {
    if (collection->len && !wa_arena_holds(arena, collection->at)) return "";
    size_t size = type->kind == WA_KIND_MAP ? type->entry_size : type->element->size;
    for (size_t i = 0; i < collection->len; i++) {
        const char *path = wa_stray_pointer(arena, type->element, collection->at + (i * size) + type->value_offset);
        if (path) return wa_format(".at[%zu]%s", i, path).ptr;
    }
    return NULL;
}

const char *wa_stray_pointer(const wa_arena *arena, const wa_type *type, const void *data) {
    const char *bytes = data;
    switch (type->kind) {
    case WA_KIND_TEXT:
    case WA_KIND_JSON: {
        const wa_text *text = data;
        return text->len && !wa_arena_holds(arena, text->ptr) ? "" : NULL;
    }
    case WA_KIND_STRUCT:
        for (const wa_field *field = type->fields; field->name; field++) {
            const char *path = wa_stray_pointer(arena, field->type, bytes + field->offset);
            if (path) return wa_format(".%s%s", field->name, path).ptr;
        }
        return NULL;
    case WA_KIND_NULLABLE: return wa_stray_pointer(arena, type->element, bytes + type->value_offset);
    case WA_KIND_LIST:
    case WA_KIND_MAP: return in_collection(arena, type, data);
    default: return NULL;
    }
}
