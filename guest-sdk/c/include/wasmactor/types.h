// One declaration gives a C type, its JSON, its schema and its snapshots.
//
// A type is named by one word: bool, int, int8_t to int64_t, uint8_t to uint64_t, float, double, wa_text, wa_json,
// or a name declared earlier with a macro from here or from collections.h.
#ifndef WASMACTOR_TYPES_H
#define WASMACTOR_TYPES_H

#include "text.h"

// WA_STRUCT(Pay, (wa_text, payment_id), (int64_t, amount_cents)) declares the struct Pay. As a message its name is
// in snake_case: "pay". After its name a field may have these, in this order:
#define WA_AS(name) .wire_name = (name) // Its name in JSON, if that is not its own.
#define WA_OPTIONAL .optional = true    // A command may leave it out, or give null. When zero it is not written.
#define WA_HIDDEN .hidden = true        // Of the state: kept in snapshots, and not shown to callers.
#define WA_STRUCT(T, ...)                                                                                              \
    typedef struct T {                                                                                                 \
        WA_EACH_(WA_MEMBER_, T, __VA_ARGS__) WA_FIRST_(__VA_OPT__(, ) char nothing_;)                                  \
    } T;                                                                                                               \
    WA_DESCRIPTOR_ wa_field wa_fields_##T[] = {WA_EACH_(WA_FIELD_, T, __VA_ARGS__){.name = NULL}};                     \
    static_assert(sizeof wa_fields_##T <= (WA_MAX_FIELDS + 1) * sizeof(wa_field), "too many fields: nest some");       \
    WA_DESCRIBE_(T, WA_KIND_STRUCT, .fields = wa_fields_##T)

// WA_SAME(Paid, Pay) gives a struct a second name: for an event that has the fields of its command.
#define WA_SAME(T, Struct)                                                                                             \
    typedef Struct T;                                                                                                  \
    WA_DESCRIBE_(T, WA_KIND_STRUCT, .fields = wa_fields_##Struct)

// WA_ENUM(Size, (SMALL, "small"), (LARGE, "large")) declares an enum that is a string in JSON.
#define WA_ENUM(T, ...)                                                                                                \
    typedef enum T { WA_EACH_(WA_CONSTANT_, T, __VA_ARGS__) } T;                                                       \
    WA_DESCRIPTOR_ char *const wa_words_##T[] = {WA_EACH_(WA_WORD_, T, __VA_ARGS__) NULL};                             \
    WA_DESCRIBE_(T, WA_KIND_ENUM, .words = wa_words_##T)

// WA_NULLABLE(MaybeInt, int64_t) declares a value that is null, or left out, unless `present` is true.
#define WA_NULLABLE(T, Value)                                                                                          \
    typedef struct T {                                                                                                 \
        bool present;                                                                                                  \
        Value value;                                                                                                   \
    } T;                                                                                                               \
    WA_DESCRIBE_(T, WA_KIND_NULLABLE, .element = &wa_type_##Value, .value_offset = offsetof(T, value))

#define WA_TYPE(T) (&wa_type_##T)

// Values, for whatever takes a message or a reply.
#define WA(T, ...) wa_value_of(&wa_type_##T, WA_TEMPORARY_(T, __VA_ARGS__)) // WA(Add, .by = 2)
#define WA_OF(T, pointer) wa_value_of(&wa_type_##T, WA_POINTER_TO_(T, pointer))
#define WA_JSON(string) wa_json_value(wa_raw(string))

// A T that shares no list or map with *pointer.
#define WA_COPY(T, pointer) (*(T *)wa_copy(WA_OF(T, pointer)))

// Reads JSON into *pointer as an event is read. It returns null, or else what is wrong.
#define WA_DECODE(T, json, pointer) wa_decode(&wa_type_##T, json, WA_EXACTLY_(T *, pointer))

WA_BEGIN_

enum { WA_MAX_FIELDS = 64 };

typedef enum wa_kind {
    WA_KIND_BOOL,
    WA_KIND_INT,
    WA_KIND_UINT,
    WA_KIND_FLOAT,
    WA_KIND_ENUM,
    WA_KIND_TEXT,
    WA_KIND_JSON,
    WA_KIND_STRUCT,
    WA_KIND_NULLABLE,
    WA_KIND_LIST,
    WA_KIND_MAP,
} wa_kind;

typedef struct wa_field {
    const char *name;
    const struct wa_type *type;
    size_t offset;
    const char *wire_name;
    bool optional, hidden;
} wa_field;

// What the macros record about a type.
typedef struct wa_type {
    const char *name;
    wa_kind kind;
    size_t size;
    const wa_field *fields;        // Of a struct, up to one with no name.
    const char *const *words;      // Of an enum, up to a null.
    const struct wa_type *element; // Of a nullable, a list or a map.
    size_t value_offset;           // In a nullable, or in a map's entry.
    size_t entry_size;             // Of a map.
} wa_type;

// A value that knows its type. The zero value is no message, or the body {}.
typedef struct wa_value {
    const wa_type *type;
    const void *data;
    wa_text name;
} wa_value;

extern const wa_value wa_nothing;

// A message whose name is chosen at run time.
wa_value wa_named(wa_text name, wa_value body);
wa_value wa_text_value(wa_text text);
wa_value wa_json_value(wa_json json);
wa_json wa_encode(wa_value value);

// The functions behind the macros, for languages that cannot expand those.
wa_value wa_value_of(const wa_type *type, const void *data);
void *wa_copy(wa_value value);
const char *wa_decode(const wa_type *type, wa_json json, void *into) WA_MUST_USE_;

extern const wa_type wa_type_bool, wa_type_int, wa_type_float, wa_type_double, wa_type_wa_text, wa_type_wa_json;
extern const wa_type wa_type_int8_t, wa_type_int16_t, wa_type_int32_t, wa_type_int64_t;
extern const wa_type wa_type_uint8_t, wa_type_uint16_t, wa_type_uint32_t, wa_type_uint64_t;

WA_END_

// clang-format off
#define wa_type__Bool wa_type_bool // Before C23, bool is a macro.
#define WA_DESCRIBE_(T, its_kind, ...) \
    WA_DESCRIPTOR_ wa_type wa_type_##T = {.name = #T, .kind = its_kind, .size = sizeof(T), __VA_ARGS__}
#define WA_MEMBER_(T, field) WA_MEMBER_OF_ field
#define WA_MEMBER_OF_(Type, member, ...) Type member;
#define WA_FIELD_(T, field) WA_CALL_(WA_FIELD_OF_, T, WA_UNWRAP_ field)
#define WA_FIELD_OF_(T, Type, member, ...) \
    {.name = #member, .type = &wa_type_##Type, .offset = offsetof(T, member), __VA_ARGS__},
#define WA_CONSTANT_(T, pair) WA_FIRST_ pair,
#define WA_WORD_(T, pair) WA_WORD_OF_ pair,
#define WA_WORD_OF_(constant, word) word
// clang-format on

#endif
