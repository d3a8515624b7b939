#include "support.h"

WA_NULLABLE(MaybeText, wa_text);
WA_STRUCT(Add, (int64_t, n));
WA_SAME(Added, Add);
WA_STRUCT(Signed, (MaybeText, by), (bool, gift, WA_OPTIONAL));
WA_STRUCT(SignedV1, (bool, gift));
WA_STRUCT(Tally, (int64_t, n), (wa_text, by, WA_OPTIONAL));

WA_STRUCT(AddedV1, (int8_t, dozens));
WA_LIST(Boxes, AddedV1);
WA_STRUCT(Boxed, (Boxes, boxes));
WA_STRUCT(TallyV1, (Boxes, boxes), (wa_text, by, WA_HIDDEN));

static wa_decision add(wa_turn *turn, const Tally *, const Add *c) {
    wa_emit(turn, WA_OF(Added, c));
    return wa_accept();
}

static void added(Tally *t, const Added *e) { t->n += e->n; }
static void was_signed(Tally *t, const Signed *e) { t->by = e->by.value; }
static void added_v1(const AddedV1 *old, Added *e) { e->n = (int64_t)12 * old->dozens; }
static void signed_v1(const SignedV1 *, Signed *e) { e->by = (MaybeText){true, wa_str("unknown")}; }

static void boxed(const Boxed *old, Added *e) {
    if (!old->boxes.len) wa_panic("no box");
    added_v1(&old->boxes.at[0], e);
}

static void from_v1(const TallyV1 *old, Tally *t) {
    for (size_t i = 0; i < old->boxes.len; i++) t->n += (int64_t)12 * old->boxes.at[i].dozens;
    t->by = old->by;
}

WA_BEHAVIOUR(tally, "tally", Tally, WA_UPCAST("added", AddedV1, Added, added_v1),
             WA_UPCAST("boxed", Boxed, Added, boxed), WA_UPCAST("added", Boxed, Added, boxed),
             WA_UPCAST("signed", SignedV1, Signed, signed_v1), WA_DECIDE(Add, add), WA_APPLY(Added, added),
             WA_APPLY(Signed, was_signed), WA_MIGRATE("1", TallyV1, from_v1), WA_SNAPSHOT_VERSION("2"),
             WA_KEEP_EVENTS(50), WA_EXPIRE_AFTER("1h"));

// The first build, with the names that its types had. Released modules' snapshots are stored under such texts.
WA_STRUCT(Carton, (int8_t, dozens));
WA_LIST(Cartons, Carton);
WA_STRUCT(Shelf, (Cartons, boxes), (wa_text, by, WA_HIDDEN));
static void stock(Shelf *s) { wa_push(&s->boxes, {2}); }
WA_BEHAVIOUR(first_tally, "tally", Shelf, WA_INITIAL(stock), WA_SNAPSHOT_VERSION("1"));
#define FIRST_VERSION "1+c5e345d9f002fb40d"

static wa_result run_once(wa_behaviour *behaviour, wa_op op) {
    wa_guest *guest = wa_guest_new(behaviour());
    wa_run_op(guest, (wa_op){.kind = WA_OP_LOAD});
    wa_result result = wa_run_op(guest, op);
    wa_guest_free(guest);
    return result;
}

static const char *manifest_of(wa_behaviour *behaviour) {
    wa_result result = run_once(behaviour, (wa_op){.kind = WA_OP_DESCRIBE});
    return wa_cstr(result.status == WA_OK ? result.data : result.detail);
}

WA_TEST(the_manifest_lists_what_reads_the_past) {
    const char *parts[] = {
        "\"upcasters\":[{\"event\":\"added\",\"as\":\"added@1\",\"schema\":{\"type\":\"object\",\"properties\":{"
        "\"dozens\"",
        "\"required\":[\"by\"],\"additionalProperties\":false", // It is written even if it is null.
        "\"keep_events\":50,\"expire_after\":\"1h\"",
    };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) check_mentions(manifest_of(tally), parts[i]);
    check_mentions(manifest_of(first_tally), "\"snapshot_version\":\"" FIRST_VERSION "\"");
    check_mentions(manifest_of(tally), "\"snapshot_migrations\":[\"" FIRST_VERSION "\"]");
}

WA_TEST(a_migration_reads_the_snapshot_of_the_old_build) {
    wa_text snapshot = run_once(first_tally, (wa_op){.kind = WA_OP_SNAPSHOT}).data;
    wa_guest *guest = wa_guest_new(tally());
    wa_run_op(guest, (wa_op){WA_OP_LOAD, .name = wa_str(FIRST_VERSION), .data = snapshot});
    wa_json state = {wa_run_op(guest, (wa_op){.kind = WA_OP_STATE}).data};
    wa_guest_free(guest);
    wa_check_same(wa_json_value(state), WA(Tally, 24));
}

WA_TEST(the_kit_gives_an_old_event_to_the_reader_that_the_host_would_choose) {
    const char *stories[][3] = {
        {"added", "{\"n\":1}", "{\"n\":1}"},
        {"added", "{\"dozens\":2}", "{\"n\":24}"},
        {"added", "{\"dozens\":3,\"dropped\":true}", "{\"n\":36}"},
        {"added", "{\"boxes\":[{\"dozens\":4,\"dropped\":true}]}", "{\"n\":48}"},
        {"boxed", "{\"boxes\":[{\"dozens\":5}]}", "{\"n\":60}"},
        {"signed", "{\"gift\":true}", "{\"n\":0,\"by\":\"unknown\"}"},
        {"signed", "{\"gift\":true,\"by\":null}", "{\"n\":0}"},
    };
    for (size_t i = 0; i < sizeof stories / sizeof *stories; i++) {
        wa_given(tally, wa_named(wa_str(stories[i][0]), WA_JSON(stories[i][1])));
        wa_state_is(WA_JSON(stories[i][2]));
    }
}

WA_TEST(the_kit_starts_from_an_old_or_a_current_state) {
    wa_given_state(tally, WA(TallyV1, WA_LIST_OF(Boxes, {2}), wa_str("ada")), WA(AddedV1, 1));
    wa_state_is(WA(Tally, 36, wa_str("ada")));
    wa_given_state(tally, WA(Tally, 3));
    wa_when(WA(Add, 1));
    wa_state_is(WA(Tally, 4));
}

WA_TEST(what_cannot_be_read_is_refused_by_name) {
    const struct {
        wa_op_kind kind;
        wa_status status;
        const char *name, *data, *detail;
    } cases[] = {
        {WA_OP_APPLY, WA_INVALID, "added", "{\"n\":\"1\"}", "event \"added\": n: must be an integer"},
        {WA_OP_APPLY, WA_INVALID, "boxed@2", "{\"boxes\":[{\"dozens\":300}]}", "boxes[0].dozens: must be"},
        {WA_OP_APPLY, WA_PANICKED, "boxed@2", "{}", "no box"},
        {WA_OP_APPLY, WA_INVALID, "boxed", "{}", "unknown event"},
        {WA_OP_LOAD, WA_INVALID, "0+1", "\1", "not of this state"},
        {WA_OP_LOAD, WA_INVALID, FIRST_VERSION, "\1", "not of this state"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        wa_result result =
            run_once(tally, (wa_op){cases[i].kind, .name = wa_str(cases[i].name), .data = wa_str(cases[i].data)});
        check_mentions(result.detail.ptr, cases[i].detail);
        wa_check(result.status == cases[i].status);
    }
}

static void same_event(const Add *, Added *) {}
static void same_state(const Tally *, Tally *) {}
WA_BEHAVIOUR(careless, "careless", Tally, WA_APPLY(Added, added), WA_UPCAST("added", Add, Added, same_event),
             WA_UPCAST("boxed", Boxed, Added, boxed), WA_UPCAST("boxed", Boxed, Added, boxed),
             WA_UPCAST("signed", SignedV1, Signed, signed_v1), WA_SNAPSHOT_VERSION("1"),
             WA_MIGRATE("1", Tally, same_state), WA_KEEP_EVENTS(0));

WA_TEST(what_would_never_be_chosen_is_a_mistake) {
    const char *parts[] = {"cannot tell it from Added", "cannot tell it from Boxed", "Signed has no WA_APPLY",
                           "change the WA_SNAPSHOT_VERSION", "must be positive"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) check_mentions(manifest_of(careless), parts[i]);
}

WA_TEST(a_world_replays_an_exported_history) {
    wa_world_deploy(tally);
    const char *actor = wa_world_import("../../conformance/testdata/tally.jsonl");
    wa_world_ask(actor, WA(Add, 1));
    wa_world_state_is("tally/a", WA(Tally, 30));
    wa_world_state_at_is(actor, 2, WA(Tally, 29));
    wa_world_state_at_is(actor, 1, WA(Tally, 24));
}
