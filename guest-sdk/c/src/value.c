#include "json.h"
#include "operation.h"
#include "snapshot.h"

const wa_value wa_nothing = {0};

// Nothing that writes here calls an author's code, so one is enough.
static wa_buffer scratch;

wa_value wa_value_of(const wa_type *type, const void *data) {
    return (wa_value){.type = type, .data = memcpy(wa_arena_take(wa_current.arena, type->size), data, type->size)};
}

wa_value wa_text_value(wa_text text) { return WA_OF(wa_text, &text); }

wa_value wa_json_value(wa_json json) { return WA_OF(wa_json, &json); }

wa_value wa_named(wa_text name, wa_value body) {
    body.name = wa_strn(name.ptr, name.len);
    return body;
}

wa_json wa_encode(wa_value value) {
    wa_write_json(&scratch, value);
    wa_json json = {wa_strn(scratch.bytes, scratch.len)};
    wa_buffer_clear(&scratch);
    return json;
}

const char *wa_decode(const wa_type *type, wa_json json, void *into) {
    return wa_read_json(json.text.len ? json.text : wa_view("null"), type, WA_LENIENT, memset(into, 0, type->size));
}

void *wa_copy(wa_value value) {
    wa_write_snapshot(&scratch, value.type, value.data);
    void *copy = wa_read_snapshot(wa_contents(&scratch), value.type);
    wa_buffer_clear(&scratch);
    return copy;
}
