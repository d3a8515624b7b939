// A behaviour that goes wrong in the ways that only C can.
#include <wasmactor.h>

#include <stdlib.h>
#include <time.h>

WA_STRUCT(Do, (wa_text, what));
WA_STRUCT(State);

static int *volatile pointer;
static volatile int four = 4;

static int nest(int depth) {
    char large[1000] = {0};
    pointer = (int *)large;
    return depth < 0 ? 0 : nest(depth + 1) + large[four];
}

static wa_decision culprit(wa_turn *, const State *, const Do *c) {
    int three[3] = {0};
    assert(!wa_is(c->what, "assert"));
    if (wa_is(c->what, "abort")) abort();
    if (wa_is(c->what, "malloc")) pointer = malloc(SIZE_MAX);
    if (wa_is(c->what, "null")) *pointer = 1;
    if (wa_is(c->what, "index")) return wa_reply(WA(int, three[four]));
    if (wa_is(c->what, "nest")) return wa_reply(WA(int, nest(0)));
    if (wa_is(c->what, "add")) return wa_reply(WA(int64_t, INT64_MAX + four));
    if (wa_is(c->what, "sub")) return wa_reply(WA(int, INT32_MIN - four));
    if (wa_is(c->what, "mul")) return wa_reply(WA(int64_t, INT64_MAX *four));
    if (wa_is(c->what, "negate")) return wa_reply(WA(int, -(INT32_MIN + 4 - four)));
    if (wa_is(c->what, "divide")) return wa_reply(WA(int64_t, INT64_MIN / (3 - four)));
    if (wa_is(c->what, "unsigned")) return wa_reply(WA(uint64_t, UINT64_MAX + four));
    return wa_reply(wa_text_value(wa_format("%lld %d", (long long)time(NULL), rand())));
}

WA_BEHAVIOUR(faults, "faults", State, WA_DECIDE(Do, culprit));

WA_EXPORT(faults);
