// The purse as it first was.
#include <stdlib.h>

#include "wasmactor.h"

WA_STRUCT(Pay, (int64_t, euros));
WA_STRUCT(Paid, (wa_text, euros));
WA_STRUCT(Note, (wa_text, text));
WA_SAME(Noted, Note);
WA_SAME(Pad, Note);
WA_SAME(Padded, Note);

WA_STRUCT(Remark, (wa_text, text));
WA_LIST(Remarks, Remark);
WA_STRUCT(Purse, (int64_t, euros), (Remarks, notes));

static wa_decision emit(wa_turn *turn, wa_value event) {
    wa_emit(turn, event);
    return wa_accept();
}

static wa_decision pay(wa_turn *turn, const Purse *, const Pay *c) {
    return emit(turn, WA(Paid, wa_format("%lld", (long long)c->euros)));
}
static wa_decision note(wa_turn *turn, const Purse *, const Note *c) { return emit(turn, WA_OF(Noted, c)); }
static wa_decision pad(wa_turn *turn, const Purse *, const Pad *c) { return emit(turn, WA_OF(Padded, c)); }

static void paid(Purse *p, const Paid *e) { p->euros += atoll(wa_cstr(e->euros)); }
static void noted(Purse *p, const Noted *e) { wa_push(&p->notes, {e->text}); }
static void padded(Purse *, const Padded *) {}

// clang-format off
WA_BEHAVIOUR(purse, "purse", Purse,
    WA_DECIDE(Pay, pay),
    WA_DECIDE(Note, note),
    WA_DECIDE(Pad, pad),
    WA_APPLY(Paid, paid),
    WA_APPLY(Noted, noted),
    WA_APPLY(Padded, padded),
    WA_SNAPSHOT_VERSION("1"));
// clang-format on

WA_EXPORT(purse);
