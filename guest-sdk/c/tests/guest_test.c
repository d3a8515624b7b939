#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "support.h"

WA_LIST(Notes, wa_text);
WA_STRUCT(Pad, (wa_text, title), (Notes, notes), (int64_t, time, WA_OPTIONAL), (int, luck, WA_OPTIONAL));
WA_STRUCT(Note, (wa_text, text));
WA_SAME(Noted, Note);
WA_SAME(Titled, Note);
WA_SAME(Try, Note);
WA_SAME(Tried, Note);
WA_STRUCT(Asked, (int, step));

static void initial(Pad *pad) { wa_push(&pad->notes, wa_str("first")); }
static void noted(Pad *pad, const Noted *e) { wa_push(&pad->notes, e->text); }
static void titled(Pad *pad, const Titled *e) { pad->title = e->text; }

static wa_decision note(wa_turn *turn, const Pad *, const Note *c) {
    wa_emit(turn, WA_OF(Noted, c));
    return wa_accept();
}

static wa_decision asked(wa_turn *turn, const Pad *, const Asked *c, const Note *answer) {
    wa_log(WA_INFO, "from %s", wa_cstr(turn->sender.type));
    return wa_reply(WA(Note, wa_format("%d %s", c->step, wa_cstr(answer ? answer->text : turn->code))));
}

static wa_decision attempt(wa_turn *turn, const Pad *pad, const Try *c) {
    wa_text what = c->text;
    Pad next = *pad;
    if (wa_is(what, "edit a copy")) *wa_edit(&next.notes, 0) = what;
    if (wa_is(what, "edit past the end")) *wa_edit(&next.notes, 1) = what;
    if (wa_is(what, "cast away const")) ((Pad *)pad)->luck++;
    if (wa_is(what, "assert")) assert(pad->notes.len == 0);
    if (wa_is(what, "allocate too much")) wa_alloc(SIZE_MAX);
    if (wa_is(what, "emit a command")) wa_emit(turn, WA(Note));
    if (wa_is(what, "emit a number")) wa_emit(turn, WA(int, 1));
    if (wa_is(what, "time a callback")) wa_start_timer(turn, what, 1, WA(Asked));
    if (wa_is(what, "ask with a command")) wa_ask(turn, turn->self, WA(Note), WA(Note));
    if (wa_is(what, "fetch with a command")) wa_fetch(turn, what, wa_http("GET", what, wa_nothing), WA(Note));
    if (wa_is(what, "publish NaN")) wa_publish(turn, what, what, WA(double, NAN));
    if (wa_is(what, "send NaN")) wa_tell(turn, turn->self, wa_named(what, WA(double, NAN)));
    if (wa_is(what, "send broken JSON")) wa_tell(turn, turn->self, wa_named(what, WA_JSON("{")));
    if (wa_is(what, "reply with another type")) return wa_reply(WA(Asked));
    if (wa_is(what, "stash for ever")) return wa_stash(0);
    if (wa_is(what, "go out")) {
        wa_publish(turn, wa_str("pads"), wa_str("k"), WA(int, 1));
        wa_fetch(turn, wa_str("shop"), wa_http("POST", wa_str("/"), wa_nothing), WA(Asked));
    }
    wa_emit(turn, WA_OF(Tried, c));
    if (wa_is(what, "reject with no code")) return wa_reject("", "no");
    return wa_is(what, "reject") ? wa_reject("no", "%300s", "long") : wa_accept();
}

static void tried(Pad *pad, const Tried *e) {
    static int calls;
    if (wa_is(e->text, "draw")) *pad = (Pad){.time = time(NULL), .luck = rand()};
    if (wa_is(e->text, "use a global")) pad->luck = ++calls;
    if (wa_is(e->text, "keep a foreign text")) wa_push(&pad->notes, {"mine", 4});
    if (wa_is(e->text, "panic half way")) wa_panic("half way");
}

WA_BEHAVIOUR(pad, "pad", Pad, WA_INITIAL(initial), WA_ON_FAILURE(WA_RESUME), WA_RETRY_AFTER("1s  5m"),
             WA_INDEXES("title notes"), WA_SNAPSHOT_VERSION("2"),
             WA_APPLY(Noted, noted, WA_ALIASES("jotted scribbled")), WA_APPLY(Titled, titled),
             WA_DECIDE(Note, note, WA_NAME("pad.note"), WA_PRIVATE, WA_ALLOW_UNKNOWN_FIELDS), WA_APPLY(Tried, tried),
             WA_DECIDE(Try, attempt, WA_REPLIES(Note)), WA_ON_ANSWER(Asked, Note, asked));

static void try_to(const char *what) { wa_when(WA(Try, wa_str(what))); }

static wa_result apply(wa_guest *guest, const char *name, const char *text, uint64_t seed) {
    wa_text data = wa_encode(WA(Note, wa_str(text))).text;
    return wa_run_op(guest, (wa_op){WA_OP_APPLY, .time = 5000, .seed = seed, .name = wa_str(name), .data = data});
}

static wa_guest *loaded(void) {
    wa_guest *guest = wa_guest_new(pad());
    wa_run_op(guest, (wa_op){.kind = WA_OP_LOAD});
    return guest;
}

WA_TEST(a_mistake_fails_its_turn_and_nothing_else) {
    const char *mistakes[][2] = {
        {"edit past the end", "index 1 is outside a list of 1\n\tat wa_edit (guest_test.c:"},
        {"assert", "pad->notes.len == 0\n\tat "},
        {"allocate too much", "allocation failed"},
        {"emit a command", "event \"note\" has no WA_APPLY; add one to WA_BEHAVIOUR\n\tin attempt (guest_test.c)"},
        {"emit a number", "has no name"},
        {"time a callback", "\"asked\" has no WA_DECIDE"},
        {"ask with a command", "\"pad.note\" has no WA_ON_ANSWER"},
        {"fetch with a command", "\"pad.note\" has no WA_ON_ANSWER"},
        {"publish NaN", "JSON has no number"},
        {"send NaN", "JSON has no number"},
        {"send broken JSON", "is not JSON"},
        {"reply with another type", "WA_REPLIES declares Note"},
        {"stash for ever", "no expiry"},
        {"reject with no code", "no code"},
    };
    wa_given(pad);
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        try_to(mistakes[i][0]);
        wa_panicked(mistakes[i][1]);
    }
    try_to("reject");
    wa_rejected("no");
    try_to("edit a copy");
    wa_then(WA(Tried, wa_str("edit a copy")));
    wa_state_is(WA(Pad, .notes = WA_LIST_OF(Notes, wa_str("first"))));
}

WA_TEST(messages_have_aliases_and_may_allow_unknown_fields) {
    wa_given(pad, wa_named(wa_str("scribbled"), JSON({"text" : "old", "ink" : 1})));
    wa_when(wa_named(wa_str("pad.note"), JSON({"text" : "new", "ink" : 1})));
    wa_state_is(JSON({"title" : "", "notes" : [ "first", "old", "new" ]}));
    wa_when(wa_named(wa_str("try"), JSON({"text" : "", "ink" : 1})));
    wa_invalid("ink: is not a known field");
}

WA_TEST(a_callback_has_its_own_fields_and_the_answer) {
    wa_given(pad);
    wa_when_answered(wa_actor("a/1"), WA(Asked, 1), WA(Note, wa_str("yes")));
    wa_replied(WA(Note, wa_str("1 yes")));
    wa_when_answered(wa_actor("a/1"), WA(Asked, 2), WA(int, 7));
    wa_replied(WA(Note, wa_str("2 invalid_reply")));
    wa_when_fetch_failed("shop", WA(Asked, 3), "http_404", "");
    wa_logged("from endpoint:shop");
    wa_when_ended(wa_actor("a/1"), WA(Asked, 3));
    wa_invalid("only the host");
}

WA_STRUCT(Entry, (bool, private));
WA_MAP(Entries, Entry);
WA_STRUCT(Manifest, (Entries, commands), (Entries, events), (wa_json, defaults), (wa_text, snapshot_version));

WA_TEST(the_manifest_has_the_settings) {
    wa_guest *guest = loaded();
    Manifest m;
    wa_check(!WA_DECODE(Manifest, (wa_json){wa_run_op(guest, (wa_op){.kind = WA_OP_DESCRIBE}).data}, &m));
    wa_check_same(WA_OF(Entries, &m.commands),
                  JSON({"pad.note" : {"private" : true}, "try" : {"private" : false}, "asked" : {"private" : true}}));
    wa_check_same(wa_json_value(m.defaults),
                  JSON({"on_failure" : "resume", "retry_after" : [ "1s", "5m" ], "indexes" : [ "title", "notes" ]}));
    wa_check(wa_get(&m.events, wa_str("jotted")));
    wa_check(wa_equal(m.snapshot_version, wa_format("2+c%016llx", (unsigned long long)wa_shape(WA_TYPE(Pad)))));
    wa_check(wa_shape(WA_TYPE(Note)) == wa_shape(WA_TYPE(Noted)) &&
             wa_shape(WA_TYPE(Note)) != wa_shape(WA_TYPE(Asked)));
    wa_guest_free(guest);
}

WA_NULLABLE(MaybeNote, Note);
WA_LIST(Pads, Pad);
WA_MAP(Shelves, Pads);
WA_STRUCT(Desk, (MaybeNote, note, WA_AS("memo")), (Shelves, shelves), (wa_json, extra), (int, pin, WA_HIDDEN));

WA_TEST(an_index_must_lead_to_a_value_that_callers_see) {
    const char *sound[] = {"memo.text", "shelves.top.notes", "extra", "extra.a.b"};
    for (size_t i = 0; i < sizeof sound / sizeof *sound; i++) wa_check(!wa_index_problem(WA_TYPE(Desk), sound[i]));
    const char *mistakes[][2] = {
        {"note.text", "Desk has no field \"note\" in its JSON; it has [memo shelves extra]"},
        {"pin", "no field \"pin\""},
        {"memo.", "no field \"\""},
        {"memo.text.first", "wa_text has no fields"},
        {"shelves", "Shelves is an object"},
        {"shelves.top", "Pad is an object"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        check_mentions(wa_index_problem(WA_TYPE(Desk), mistakes[i][0]), mistakes[i][1]);
    }
}

WA_TEST(escaped_text_cannot_change_a_url) {
    wa_check(strcmp(wa_cstr(wa_url_escape(wa_strn("aZ9/é?=\0 ~", 11))), "aZ9%2F%C3%A9%3F%3D%00%20~") == 0);
}

WA_TEST(time_and_rand_follow_the_operation) {
    wa_guest *guest = loaded();
    Pad drawn[3];
    for (int i = 0; i < 3; i++) {
        apply(guest, "tried", "draw", i % 2);
        drawn[i] = *(Pad *)guest->actors[0]->state;
    }
    wa_check(drawn[0].time == 5 && drawn[0].luck == drawn[2].luck && drawn[0].luck != drawn[1].luck);
    wa_guest_free(guest);
}

WA_TEST(an_applier_that_fails_loses_the_state) {
    wa_guest *guest = loaded();
    wa_check(apply(guest, "tried", "panic half way", 0).status == WA_PANICKED);
    check_mentions(wa_run_op(guest, (wa_op){.kind = WA_OP_STATE}).detail.ptr, "load it first");
    wa_guest_free(guest);
}

WA_TEST(memory_stays_in_proportion_to_the_state) {
    wa_guest *guest = loaded();
    for (int i = 0; i < 5000; i++) {
        apply(guest, "titled", "a title that replaces the last", 0);
        wa_check(guest->actors[0]->arena.used < 2048);
    }
    wa_guest_free(guest);
}

WA_TEST(a_growing_state_is_rarely_copied) {
    enum { EVENTS = 20000 };
    wa_guest *guest = loaded();
    size_t copied = 0;
    for (int i = 0; i < EVENTS; i++) {
        size_t before = guest->actors[0]->tidy_at;
        apply(guest, "noted", "note", 0);
        if (guest->actors[0]->tidy_at != before) copied += (size_t)i;
    }
    const Pad *state = guest->actors[0]->state;
    wa_check(copied < (size_t)5 * EVENTS && state->notes.len == EVENTS + 1 &&
             wa_is(state->notes.at[EVENTS / 2], "note"));
    wa_guest_free(guest);
}

WA_STRUCT(Secretive, (int, pin, WA_HIDDEN));
static void secretive(Pad *, const Secretive *) {}
WA_BEHAVIOUR(muddled, "muddled", Pad, WA_APPLY(Noted, noted), WA_APPLY(Titled, titled, WA_ALIASES("noted")),
             WA_APPLY(Secretive, secretive), WA_INDEXES("title titel"));

// Defines a test that the kit fails these statements, saying so.
#define KIT_NOTICES(name, part, ...)                                                                                   \
    static void name##_body(void) {                                                                                    \
        wa_given(pad);                                                                                                 \
        __VA_ARGS__;                                                                                                   \
    }                                                                                                                  \
    WA_TEST(the_kit_notices_##name) { check_mentions(wa_test_run(name##_body), part); }

KIT_NOTICES(a_name_used_twice, "\"noted\" is already handled by noted", wa_given(muddled))
KIT_NOTICES(a_misspelt_index, "WA_INDEXES: \"titel\": Pad has no field", wa_given(muddled))
KIT_NOTICES(a_hidden_field_in_an_event, "pin would be lost", wa_given(muddled))
KIT_NOTICES(a_decider_that_changes_the_state, "changed the state", try_to("cast away const"))
KIT_NOTICES(an_applier_that_uses_a_global, "restored from snapshots", try_to("use a global"))
KIT_NOTICES(a_foreign_pointer, "state.notes.at[1] points to", try_to("keep a foreign text"))
KIT_NOTICES(an_unexpected_rejection, "was rejected with \"no\"", try_to("reject"))
KIT_NOTICES(another_code, "wanted: rejected with \"yes\"", try_to("reject"), wa_rejected("yes"))
KIT_NOTICES(another_reply, "the reply differs", try_to(""), wa_replied(WA(int, 1)))
KIT_NOTICES(another_event, "the events differ", try_to(""); wa_then())
KIT_NOTICES(another_state, "the state differs", wa_state_is(WA(Pad)))
KIT_NOTICES(a_missing_effect, "wanted: stop", try_to(""), wa_caused(wa_stop))
KIT_NOTICES(a_missing_log_line, "wanted: hello", try_to(""), wa_logged("hello"))
KIT_NOTICES(another_key, "wanted: publish \"pads\", 1, \"j\"", try_to("go out"),
            wa_caused(wa_publish, wa_str("pads"), wa_str("j"), WA(int, 1)))
KIT_NOTICES(a_missing_body, "\"POST /\", no body", try_to("go out"),
            wa_caused(wa_fetch, wa_str("shop"), wa_http("POST", wa_str("/"), JSON({})), WA(Asked)))

static void go_out_in_a_world(void) {
    wa_world_deploy(pad);
    wa_world_ask("pad/1", WA(Try, wa_str("go out")));
}

KIT_NOTICES(another_published_value, "got: 1\nwanted: 2", go_out_in_a_world();
            wa_world_published("pads", "k", WA(int, 2)))
KIT_NOTICES(another_fetch, "got: shop POST / with no body", go_out_in_a_world(),
            wa_world_fetching("shop", wa_http("GET", wa_str("/"), wa_nothing)))
