// Questions about declared types, and their values.
#ifndef WA_TYPE_H
#define WA_TYPE_H

#include "wasmactor.h"

// A struct with no fields.
extern const wa_type wa_empty_type;

static inline const char *wa_field_name(const wa_field *field) {
    return field->wire_name ? field->wire_name : field->name;
}

static inline bool wa_field_is_required(const wa_field *field) {
    return !field->optional && !field->hidden && field->type->kind != WA_KIND_NULLABLE;
}

// Each file that includes a declaration has its own record of it, so addresses cannot tell.
bool wa_same_type(const wa_type *a, const wa_type *b);

// The type's name in snake_case.
wa_text wa_wire_name(const wa_type *type);

// Integers and enums of any size.
uint64_t wa_load_unsigned(const void *data, size_t size);
int64_t wa_load_signed(const void *data, size_t size);
uint64_t wa_largest(const wa_type *type);

// Continues a hash, which starts as 0.
uint64_t wa_hash(uint64_t hash, wa_text text);

#endif
