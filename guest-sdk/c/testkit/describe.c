#include "../src/json.h"
#include "kit.h"

WA_LIST(Elements, wa_json);
WA_MAP(Members, wa_json);

// Keys are sorted and strings have one spelling. Numbers stay as they are written.
wa_text wa_canonical(wa_text json) {
    wa_json value = {json.len ? json : wa_view("{}")};
    Members members;
    Elements elements;
    wa_text string;
    char first = value.text.ptr[0];
    if (first == '{' && !WA_DECODE(Members, value, &members)) {
        for (size_t i = 0; i < members.len; i++) {
            wa_put(&members, members.at[i].key)->text = wa_canonical(members.at[i].value.text);
        }
        return wa_encode(WA_OF(Members, &members)).text;
    }
    if (first == '[' && !WA_DECODE(Elements, value, &elements)) {
        for (size_t i = 0; i < elements.len; i++) wa_edit(&elements, i)->text = wa_canonical(elements.at[i].text);
        return wa_encode(WA_OF(Elements, &elements)).text;
    }
    if (first == '"' && !WA_DECODE(wa_text, value, &string)) return wa_encode(WA_OF(wa_text, &string)).text;
    return wa_strn(value.text.ptr, value.text.len);
}

wa_text wa_json_of(wa_value value) {
    wa_text json = wa_encode(value).text;
    if (wa_current.misuse) wa_test_fail("%s", wa_current.misuse);
    return json;
}

void wa_check_same_(const char *what, wa_value got, wa_value want) {
    wa_text a = wa_canonical(wa_json_of(got));
    wa_text b = wa_canonical(wa_json_of(want));
    if (!wa_equal(a, b)) wa_test_fail("%s differs\n   got: %s\nwanted: %s", what, a.ptr, b.ptr);
}

wa_text wa_describe_message(wa_text name, wa_text json) {
    return wa_format("%s %s", wa_cstr(name), wa_canonical(json).ptr);
}

// The letters are those of the table below.
static const char *describe_field(wa_reader *in, char letter) {
    if (letter == 'd') return wa_format("%lld ms", (long long)wa_read_u64(in)).ptr;
    if (letter == 'b') return wa_format("%d", wa_read_u8(in)).ptr;
    wa_text first = wa_read_text(in);
    switch (letter) {
    case 'a': return wa_format("%s/%s", first.ptr, wa_read_text(in).ptr).ptr;
    case 'm': return wa_describe_message(first, wa_read_text(in)).ptr;
    case 'j': return wa_canonical(first).ptr;
    case 'o': return first.len ? wa_canonical(first).ptr : "no body";
    default: return wa_encode(WA_OF(wa_text, &first)).text.ptr;
    }
}

wa_text wa_describe_effect(wa_reader *effects) {
    // Fields are an address, a byte, a duration, JSON, a message, optional JSON or a text.
    static const struct {
        const char *name, *fields;
    } kinds[] = {
        [WA_EFFECT_EMIT] = {"emit", "m"},
        [WA_EFFECT_TELL] = {"tell", "amd"},
        [WA_EFFECT_ASK] = {"ask", "amdm"},
        [WA_EFFECT_START_TIMER] = {"start timer", "tmddtt"},
        [WA_EFFECT_CANCEL_TIMER] = {"cancel timer", "t"},
        [WA_EFFECT_DEFER_REPLY] = {"defer reply", "d"},
        [WA_EFFECT_REPLY] = {"reply to", "tjtt"},
        [WA_EFFECT_SPAWN] = {"spawn", "am"},
        [WA_EFFECT_DIRECT] = {"direct", "ab"},
        [WA_EFFECT_WATCH] = {"watch", "am"},
        [WA_EFFECT_UNWATCH] = {"unwatch", "a"},
        [WA_EFFECT_STOP] = {"stop", ""},
        [WA_EFFECT_PUBLISH] = {"publish", "tjtd"},
        [WA_EFFECT_FETCH] = {"fetch", "ttodm"},
    };
    uint8_t kind = wa_read_u8(effects);
    if (kind > WA_EFFECT_FETCH || !kinds[kind].fields) wa_test_fail("the kit knows no effect %d", kind);
    wa_reader in = {.rest = wa_read_bytes(effects)};
    wa_texts fields = {0};
    for (const char *letter = kinds[kind].fields; *letter; letter++)
        wa_push(&fields, wa_view(describe_field(&in, *letter)));
    wa_text line = wa_str(kinds[kind].name);
    for (size_t i = 0; i < fields.len; i++) line = wa_format("%s%s %s", line.ptr, i ? "," : "", fields.at[i].ptr);
    return line;
}

const char *wa_describe_result(wa_result result) {
    switch (result.status) {
    case WA_OK: return "was accepted";
    case WA_REJECTED: return wa_format("was rejected with \"%s\": %s", result.code.ptr, result.detail.ptr).ptr;
    case WA_INVALID: return wa_format("is invalid: %s", result.detail.ptr).ptr;
    case WA_STASHED: return wa_format("was stashed for %lld ms", (long long)result.expiry).ptr;
    default: return wa_format("panicked: %s", result.detail.ptr).ptr;
    }
}

const char *wa_joined(wa_texts lines) {
    wa_buffer out = {0};
    for (size_t i = 0; i < lines.len; i++) {
        if (i) wa_write_string(&out, "\n        ");
        wa_write(&out, lines.at[i].ptr, lines.at[i].len);
    }
    return lines.len ? wa_keep(&out).ptr : "none";
}

void wa_check_same_lines(const char *what, wa_texts got, wa_texts want) {
    const char *a = wa_joined(got);
    const char *b = wa_joined(want);
    if (strcmp(a, b) != 0) wa_test_fail("%s differ\n   got: %s\nwanted: %s", what, a, b);
}
