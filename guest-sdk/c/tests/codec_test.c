#include <math.h>

#include "../src/type.h"
#include "support.h"

WA_ENUM(Size, (SMALL, "small"), (LARGE, "large"));
WA_NULLABLE(MaybeSize, Size);
WA_STRUCT(Line, (wa_text, sku), (uint8_t, qty));
WA_LIST(Lines, Line);
WA_MAP(Shelves, Lines);
WA_STRUCT(Everything, (bool, flag), (int8_t, tiny), (int64_t, large), (uint64_t, huge), (float, single), (double, real),
          (wa_text, text), (wa_json, any), (MaybeSize, size), (Shelves, shelves),
          (int, kind, WA_AS("class"), WA_OPTIONAL));
WA_STRUCT(Basket, (Lines, lines), (MaybeSize, size), (int8_t, note, WA_OPTIONAL), (wa_text, secret, WA_HIDDEN));

static const char *problem(const wa_type *type, wa_mode mode, const char *json) {
    return wa_read_json(wa_str(json), type, mode, wa_alloc(type->size));
}

static wa_text again(const wa_type *type, const char *json) {
    void *value = wa_alloc(type->size);
    const char *wrong = wa_decode(type, wa_raw(json), value);
    return wrong ? wa_str(wrong) : wa_encode(wa_value_of(type, value)).text;
}

static wa_text random_text(void) {
    static const wa_text pieces[] = {{"a", 1},  {"\0", 1}, {"\"", 1},     {"\\", 1},
                                     {"\n", 1}, {"é", 2},  {"\u2028", 3}, {"🦀", 4}};
    wa_buffer out = {0};
    for (size_t n = below(6); n > 0; n--) {
        wa_text piece = pieces[below(sizeof pieces / sizeof *pieces)];
        wa_write(&out, piece.ptr, piece.len);
    }
    return wa_keep(&out);
}

static Everything random_value(void) {
    Everything e = {.flag = below(2), .tiny = (int8_t)wa_random(), .large = (int64_t)wa_random(), .huge = wa_random()};
    e.single = ldexpf((float)wa_random(), (int)below(200) - 160);
    e.real = ldexp((double)(int64_t)wa_random(), (int)below(2000) - 1100);
    e.text = random_text();
    e.any = wa_encode(WA(Line, random_text(), 1));
    if (below(2)) e.size = (MaybeSize){true, LARGE};
    e.kind = (int)below(2);
    for (size_t n = below(5); n > 0; n--) {
        Lines *lines = wa_put(&e.shelves, random_text());
        if (below(3)) wa_push(lines, {random_text(), (uint8_t)wa_random()});
    }
    return e;
}

static wa_text snapshot_of(const Everything *e) {
    wa_buffer out = {0};
    wa_write_snapshot(&out, WA_TYPE(Everything), e);
    return wa_keep(&out);
}

WA_TEST(any_value_survives_json_and_a_snapshot) {
    wa_current.random = 1;
    for (int i = 0; i < 500; i++) {
        Everything e = random_value();
        Everything back = {0};
        wa_check(!wa_read_json(wa_encode(WA_OF(Everything, &e)).text, WA_TYPE(Everything), WA_STRICT, &back));
        wa_check(back.large == e.large && back.huge == e.huge && back.single == e.single && back.real == e.real);
        wa_check(back.tiny == e.tiny && wa_equal(back.text, e.text));
        wa_check_same(WA_OF(Everything, &back), WA_OF(Everything, &e));
        e.real = NAN;
        wa_check(wa_equal(snapshot_of(wa_read_snapshot(snapshot_of(&e), WA_TYPE(Everything))), snapshot_of(&e)));
    }
}

WA_TEST(input_that_is_cut_short_is_refused) {
    wa_current.random = 2;
    for (int i = 0; i < 30; i++) {
        Everything e = random_value();
        wa_text json = wa_encode(WA_OF(Everything, &e)).text;
        wa_text snapshot = snapshot_of(&e);
        for (size_t len = 1; len < json.len; len++)
            wa_check(WA_DECODE(Everything, (wa_json){wa_strn(json.ptr, len)}, &e));
        for (size_t len = 0; len < snapshot.len; len++)
            wa_check(!wa_read_snapshot(wa_strn(snapshot.ptr, len), WA_TYPE(Everything)));
    }
}

WA_TEST(integers_are_exact_in_any_spelling) {
    const char *same[][2] = {
        {"1.0", "1"},
        {"1e2", "100"},
        {"1500E-2", "15"},
        {"-0", "0"},
        {"0e999999999999", "0"},
        {"0.05e+2", "5"},
        {"-9223372036854775808", "-9223372036854775808"},
        {"9.223372036854775807e18", "9223372036854775807"},
    };
    for (size_t i = 0; i < sizeof same / sizeof *same; i++)
        wa_check(wa_is(again(WA_TYPE(int64_t), same[i][0]), same[i][1]));
    const char *refused[] = {"1.5",  "1e-1", "9223372036854775808", "-9223372036854775809", "1e19", "1e999999999999",
                             "\"1\""};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        check_mentions(again(WA_TYPE(int64_t), refused[i]).ptr, "must be an integer");
    }
    check_mentions(again(WA_TYPE(uint64_t), "18446744073709551616").ptr, "fits uint64_t");
    check_mentions(again(WA_TYPE(uint64_t), "-1").ptr, "fits uint64_t");
    check_mentions(again(WA_TYPE(double), "1e999").ptr, "fits double");
}

WA_TEST(texts_are_unescaped_and_written_as_utf8) {
    wa_check(
        wa_is(again(WA_TYPE(wa_text), "\"\\ud83e\\udd80 \\u00E9 \\u0000 \\/ \\ud800\""), "\"🦀 é \\u0000 / \ufffd\""));
    wa_check(wa_is(wa_encode(WA(wa_text, "\xc0\xaf.\xf0\x9f", 5)).text, "\"\ufffd\ufffd.\ufffd\ufffd\""));
}

WA_TEST(raw_json_loses_only_white_space) {
    wa_check(
        wa_is(again(WA_TYPE(wa_json), " { \"b \\\" \" : [ 1.0 , 1e999 , { } ] } "), "{\"b \\\" \":[1.0,1e999,{}]}"));
    const char *malformed[] = {"[1,]", "[,1]", "{\"a\"}", "{\"a\":1,}", "[1}", "01",
                               "1.",   "tru",  "\"\\x\"", "\"\n\"",     "1 1"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        check_mentions(problem(WA_TYPE(wa_json), WA_STRICT, malformed[i]), "malformed");
    }
    check_mentions(problem(WA_TYPE(wa_json), WA_STRICT, memset(wa_alloc(20001), '[', 20000)), "too deeply");
}

WA_TEST(a_misfit_is_named_by_its_path) {
    const wa_type *basket = WA_TYPE(Basket);
    check_mentions(problem(basket, WA_STRICT, "{\"lines\":[{\"sku\":\"\",\"qty\":256}]}"), "lines[0].qty: must be");
    check_mentions(problem(basket, WA_OPEN, "{}"), "lines: is missing");
    check_mentions(problem(basket, WA_STRICT, "{\"lines\":[],\"secret\":\"\"}"), "secret: is not a known field");
    check_mentions(problem(basket, WA_STRICT, "{\"lines\":[],\"size\":\"vast\"}"), "size: \"vast\" is not a Size");
    wa_check(!problem(basket, WA_OPEN, "{\"lines\":[],\"other\":[{}]}"));
    wa_check(wa_is(again(basket, "{\"lines\":null,\"other\":1}"), "{\"lines\":[],\"size\":null}"));
}

WA_STRUCT(Extras, (int, n, WA_OPTIONAL), (wa_text, text, WA_OPTIONAL), (Size, size, WA_OPTIONAL),
          (Line, line, WA_OPTIONAL), (Lines, lines, WA_OPTIONAL), (wa_json, any, WA_OPTIONAL));

WA_TEST(null_leaves_an_optional_field_out) {
    Extras extras = {0};
    wa_text nulls = wa_str("{\"n\": null,\"text\":null,\"size\":null,\"line\":null,\"lines\":null,\"any\":null}");
    wa_check(!wa_read_json(nulls, WA_TYPE(Extras), WA_STRICT, &extras));
    wa_check(wa_is(wa_encode(WA_OF(Extras, &extras)).text, "{\"any\":null}"));
    check_mentions(problem(WA_TYPE(Basket), WA_STRICT, "{\"lines\":null}"), "lines: must be an array");
}

WA_TEST(key_order_does_not_show) {
    wa_check(wa_is(again(WA_TYPE(Shelves), "{\"b\":[],\"a\":[]}"), "{\"a\":[],\"b\":[]}"));
}

WA_TEST(a_schema_follows_the_declaration) {
    // clang-format off
    wa_check_same(wa_json_value(wa_schema_of(WA_TYPE(Basket), WA_CLOSED)), JSON({
        "type": "object", "required": ["lines"], "additionalProperties": false, "properties": {
            "size": {"type": ["string", "null"], "enum": ["small", "large", null]},
            "note": {"type": ["integer", "null"], "minimum": -128, "maximum": 127},
            "lines": {"type": "array", "items": {
                "type": "object", "required": ["sku", "qty"], "additionalProperties": false,
                "properties": {"sku": {"type": "string"}, "qty": {"type": "integer", "minimum": 0, "maximum": 255}}}}}}));
    // clang-format on
}

WA_TEST(wire_names_are_in_snake_case) {
    const char *names[][2] = {
        {"TopUp", "top_up"}, {"HTTPCall", "http_call"}, {"SetID", "set_id"}, {"top_up", "top_up"}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        wa_check(wa_is(wa_wire_name(&(wa_type){.name = names[i][0]}), names[i][1]));
    }
}
