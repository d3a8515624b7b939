// Chooses what reads a stored event, as the host does.
#include "../src/json.h"
#include "../src/type.h"
#include "kit.h"

// How an event's fields match a type's: some may be unknown or missing, or both in one object. Its worst object counts.
enum { EXACT, LOOSE, RENAMED };

WA_LIST(Elements, wa_json);
WA_MAP(Members, wa_json);

static int worse(int a, int b) { return a > b ? a : b; }

static int fit(const wa_type *type, wa_json json) {
    if (type->kind == WA_KIND_NULLABLE) return fit(type->element, json);
    int worst = EXACT;
    Elements elements;
    if (type->kind == WA_KIND_LIST && !WA_DECODE(Elements, json, &elements)) {
        for (size_t i = 0; i < elements.len; i++) worst = worse(worst, fit(type->element, elements.at[i]));
    }
    Members members;
    if (wa_is(json.text, "null") || WA_DECODE(Members, json, &members)) return worst;
    if (type->kind == WA_KIND_MAP) {
        for (size_t i = 0; i < members.len; i++) worst = worse(worst, fit(type->element, members.at[i].value));
    }
    if (type->kind != WA_KIND_STRUCT) return worst;
    size_t known = 0;
    bool missing = false;
    for (const wa_field *field = type->fields; field->name; field++) {
        const wa_json *value = wa_get(&members, wa_view(wa_field_name(field)));
        if (value) worst = worse(worst, fit(field->type, *value));
        known += value != NULL;
        missing |= !value && !field->optional;
    }
    return worse(worst, missing + (known < members.len));
}

static int fit_of(const wa_part *part, wa_text json) {
    if (wa_decode(part->input, (wa_json){json}, wa_alloc(part->input->size))) return RENAMED;
    return fit(part->input, (wa_json){json});
}

static wa_text stored_name(const wa_handlers *handlers, wa_value event) {
    bool may_be_old = !event.name.ptr && !wa_handler_of(&handlers->events, event.type);
    const wa_handler *upcaster = may_be_old ? wa_handler_of(&handlers->upcasters, event.type) : NULL;
    return upcaster ? wa_view(upcaster->part->name) : wa_name_in(&handlers->events, event);
}

wa_text wa_reader_of(const wa_handlers *handlers, wa_value event) {
    wa_text stored = stored_name(handlers, event);
    wa_text json = wa_json_of(event);
    const wa_handler *best = wa_handler_named(&handlers->events, stored);
    for (size_t i = 0; i < handlers->upcasters.handlers.len; i++) {
        const wa_handler *next = &handlers->upcasters.handlers.at[i];
        if (wa_is(stored, next->part->name) && (!best || fit_of(next->part, json) < fit_of(best->part, json)))
            best = next;
    }
    return best ? best->name : stored;
}
