// Holds the fields that a behaviour indexes to its state's type.
#include "handlers.h"
#include "type.h"

static const wa_type *element_of(const wa_type *type) {
    while (type->kind == WA_KIND_LIST || type->kind == WA_KIND_NULLABLE) type = type->element;
    return type;
}

static const wa_type *shown_field(const wa_type *type, wa_text name) {
    for (const wa_field *field = type->fields; field->name; field++) {
        if (!field->hidden && wa_is(name, wa_field_name(field))) return field->type;
    }
    return NULL;
}

static const char *no_field(const wa_type *type, const char *name) {
    const char *known = "";
    for (const wa_field *field = type->fields; field->name; field++) {
        if (!field->hidden) known = wa_format("%s%s%s", known, *known ? " " : "", wa_field_name(field)).ptr;
    }
    return wa_format("%s has no field \"%s\" in its JSON; it has [%s]", type->name, name, known).ptr;
}

const char *wa_index_problem(const wa_type *state, const char *path) {
    const wa_type *type = element_of(state);
    if (type->kind == WA_KIND_JSON) return NULL; // Only its values know their fields.
    bool is_object = type->kind == WA_KIND_STRUCT || type->kind == WA_KIND_MAP;
    if (!path) {
        return is_object ? wa_format("%s is an object in JSON; add a dot and one of its fields", type->name).ptr : NULL;
    }
    wa_text name = wa_strn(path, strcspn(path, "."));
    if (!is_object) return wa_format("%s has no fields; remove \"%s\"", type->name, wa_cstr(name)).ptr;
    const wa_type *inner = type->kind == WA_KIND_MAP ? type->element : shown_field(type, name);
    if (!inner) return no_field(type, wa_cstr(name));
    return wa_index_problem(inner, path[name.len] ? path + name.len + 1 : NULL);
}
