// The SDK's frames against those of the reference codec.
#include <stdio.h>

#include "support.h"

WA_STRUCT(Address, (wa_text, type), (wa_text, id));
WA_STRUCT(Notice, (int, kind), (wa_text, code), (wa_text, detail), (wa_text, reply));
WA_STRUCT(Context, (Address, self), (Address, sender), (Address, parent), (uint64_t, seq), (wa_text, message_id),
          (bool, waiting), (uint32_t, attempt), (Notice, notice));
WA_STRUCT(Op, (int, kind), (uint32_t, handle), (int64_t, time), (uint64_t, seed), (wa_text, name), (wa_text, data),
          (Context, context));
WA_STRUCT(Vector, (wa_text, name), (Op, value), (wa_text, hex));
WA_LIST(Vectors, Vector);
WA_STRUCT(File, (Vectors, ops), (Vectors, results));

static File vectors(void) {
    static char text[1 << 16];
    FILE *in = fopen("../../../abi/testdata/vectors.json", "r");
    wa_check(in);
    size_t len = fread(text, 1, sizeof text, in);
    fclose(in);
    File file;
    wa_check(!WA_DECODE(File, (wa_json){wa_strn(text, len)}, &file) && file.ops.len > 0 && file.results.len > 0);
    return file;
}

static wa_text bytes_of(wa_text hex) {
    char *bytes = wa_alloc(hex.len / 2);
    for (size_t i = 0; i < hex.len / 2; i++) wa_check(sscanf(hex.ptr + (2 * i), "%2hhx", (uint8_t *)&bytes[i]) == 1);
    return (wa_text){bytes, hex.len / 2};
}

WA_STRUCT(Nothing);
WA_STRUCT(Paid, (int, n, WA_OPTIONAL));
WA_SAME(Pay, Paid);
WA_SAME(Thanked, Nothing);
WA_SAME(Tick, Nothing);
WA_STRUCT(Scored, (int, tag));
WA_SAME(Gone, Nothing);
WA_SAME(Hurt, Nothing);
WA_STRUCT(Show, (wa_text, vector));

static Address address(wa_address a) { return (Address){a.type, a.id}; }

static Op seen(const wa_turn *t, int notice, wa_text reply) {
    return (Op){
        .time = t->now,
        .seed = wa_current.random,
        .context = {address(t->self),
                    address(t->sender),
                    address(t->parent),
                    t->seq,
                    t->message_id,
                    t->waiting,
                    t->attempt,
                    {notice, t->code, t->detail, reply}},
    };
}

static wa_decision tell_seen(const wa_turn *t, int notice, wa_text reply) {
    Op op = seen(t, notice, reply);
    return wa_reply(WA_OF(Op, &op));
}

static wa_decision pay(wa_turn *t, const Nothing *, const Pay *) { return tell_seen(t, 0, wa_str("")); }
static wa_decision scored(wa_turn *t, const Nothing *, const Scored *, const wa_json *r) {
    return tell_seen(t, 1, r->text);
}
static wa_decision gone(wa_turn *t, const Nothing *, const Gone *) { return tell_seen(t, 2, wa_str("")); }
static wa_decision hurt(wa_turn *t, const Nothing *, const Hurt *) { return tell_seen(t, 3, wa_str("")); }
static void status(const wa_turn *t, const Nothing *, const Nothing *, Op *op) { *op = seen(t, 0, wa_str("")); }
static wa_decision tick(wa_turn *, const Nothing *, const Tick *) { return wa_accept(); }
static void paid(Nothing *, const Paid *) {}
static void thanked(Nothing *, const Thanked *) {}

static wa_decision show(wa_turn *t, const Nothing *, const Show *c) {
    wa_text v = c->vector;
    wa_address stock = wa_actor("stock/é/1");
    if (wa_is(v, "rejected")) return wa_reject("no", "never");
    if (wa_is(v, "stashed")) return wa_stash(WA_MINUTE);
    if (wa_is(v, "defer reply")) return wa_defer_reply(WA_SECOND);
    if (wa_is(v, "tell")) wa_tell_after(t, stock, 5, wa_named(wa_str("reserve"), wa_nothing));
    if (wa_is(v, "ask")) wa_ask_within(t, stock, WA_SECOND, wa_named(wa_str("score"), wa_nothing), WA(Scored, 1));
    if (wa_is(v, "repeating timer")) wa_start_repeating_timer(t, wa_str("t"), -1, INT64_C(1) << 32, WA(Tick));
    if (wa_is(v, "cron timer"))
        wa_start_cron_timer(t, wa_str("t"), wa_str("0 9 * * *"), wa_str("Asia/Tokyo"), WA(Tick));
    if (wa_is(v, "cancel timer")) wa_cancel_timer(t, wa_str("t"));
    if (wa_is(v, "deferred reply")) wa_reply_to(t, wa_str("m1"), WA(bool, true));
    if (wa_is(v, "deferred rejection")) wa_reject_to(t, wa_str("m1"), wa_str("no"), wa_str("never"));
    if (wa_is(v, "spawn")) wa_spawn(t, stock, WA(Hurt));
    if (wa_is(v, "direct")) wa_direct(t, stock, WA_RESUME);
    if (wa_is(v, "watch")) wa_watch(t, stock, WA(Gone));
    if (wa_is(v, "unwatch")) wa_unwatch(t, stock);
    if (wa_is(v, "stop")) wa_stop(t);
    if (wa_is(v, "publish")) wa_publish(t, wa_str("news"), stock.id, WA(Paid, 1));
    if (wa_is(v, "delayed publish")) wa_publish_after(t, wa_str("news"), wa_str(""), 5, WA(Paid, 1));
    if (wa_is(v, "fetch"))
        wa_fetch_within(t, wa_str("bank"), WA_SECOND, wa_http("POST", wa_str("/charges?x=1"), WA(Paid, 1)),
                        WA(Scored, 1));
    if (wa_is(v, "fetch with no body"))
        wa_fetch(t, wa_str("bank"), wa_http("GET", wa_str("/rates"), wa_nothing), WA(Scored, 1));
    if (!wa_is(v, "reply and two events")) return wa_accept();
    wa_emit(t, WA(Paid, 1));
    wa_emit(t, WA(Thanked));
    return wa_reply(WA_JSON("{\"status\":\"paid\"}"));
}

WA_BEHAVIOUR(mirror, "mirror", Nothing, WA_DECIDE(Pay, pay), WA_DECIDE(Tick, tick), WA_DECIDE(Show, show),
             WA_ON_ANSWER(Scored, wa_json, scored), WA_ON_ENDED(Gone, gone), WA_ON_CHILD_FAILED(Hurt, hurt),
             WA_APPLY(Paid, paid), WA_APPLY(Thanked, thanked), WA_QUERY_WITH("status", Nothing, Op, status));

WA_TEST(operations_are_read_as_the_vectors_have_them) {
    Vectors ops = vectors().ops;
    wa_guest *guest = wa_guest_new(mirror());
    for (const Vector *v = ops.at; v < ops.at + ops.len; v++) {
        const Op *op = &v->value;
        wa_run_op(guest, (wa_op){WA_OP_LOAD, .handle = op->handle});
        wa_reader in = {.rest = wa_run_frame(guest, bytes_of(v->hex))};
        wa_check(wa_read_u8(&in) == (wa_is(op->data, "opaque") ? WA_INVALID : WA_OK));
        if (op->kind != WA_OP_DECIDE && op->kind != WA_OP_QUERY) {
            wa_op same = {op->kind, op->handle, op->time, op->seed, op->name, op->data, wa_str("")};
            wa_check(wa_equal(wa_op_frame(same), bytes_of(v->hex)));
            continue;
        }
        wa_read_u32(&in);
        wa_check_same(wa_json_value((wa_json){wa_read_bytes(&in)}),
                      WA(Op, .time = op->time, .seed = op->seed, .context = op->context));
    }
    wa_guest_free(guest);
}

WA_TEST(results_are_written_as_the_vectors_have_them) {
    Vectors results = vectors().results;
    wa_guest *guest = wa_guest_new(mirror());
    wa_run_op(guest, (wa_op){.kind = WA_OP_LOAD});
    for (const Vector *v = results.at; v < results.at + results.len; v++) {
        wa_op op = {WA_OP_DECIDE, .name = wa_str("show"), .data = wa_encode(WA(Show, v->name)).text};
        wa_text got = wa_run_frame(guest, wa_op_frame(op));
        wa_text want = bytes_of(v->hex);
        if (wa_is(v->name, "panicked")) got = wa_guest_panicked(guest, "oops");
        if (wa_is(v->name, "invalid")) { // The SDK's detail starts with the vector's, and goes on.
            wa_result result = wa_run_op(guest, (wa_op){WA_OP_APPLY, .name = wa_str("other")});
            wa_check((char)result.status == want.ptr[0] && memcmp(result.detail.ptr, want.ptr + 9, want.len - 9) == 0);
        } else if (!wa_equal(got, want)) {
            wa_test_fail("the frame of \"%s\" differs", v->name.ptr);
        }
    }
    wa_guest_free(guest);
}
