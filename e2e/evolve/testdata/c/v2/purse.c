// The purse after a rename, a change of unit and a change of state.
#include <stdlib.h>

#include "wasmactor.h"

WA_STRUCT(Pay, (int64_t, cents));
WA_SAME(Paid, Pay);
WA_STRUCT(Label, (wa_text, text));
WA_SAME(Labelled, Label);
WA_SAME(Pad, Label);
WA_SAME(Padded, Label);

WA_LIST(Labels, wa_text);
WA_STRUCT(Purse, (int64_t, cents), (Labels, labels), (bool, migrated));

// What the first version stored.
WA_STRUCT(PaidV1, (wa_text, euros));
WA_STRUCT(RemarkV1, (wa_text, text));
WA_LIST(RemarksV1, RemarkV1);
WA_STRUCT(PurseV1, (int64_t, euros), (RemarksV1, notes));

static void paid_v1(const PaidV1 *old, Paid *e) { e->cents = 100 * atoll(wa_cstr(old->euros)); }

static void from_v1(const PurseV1 *old, Purse *p) {
    *p = (Purse){.cents = 100 * old->euros, .migrated = true};
    for (size_t i = 0; i < old->notes.len; i++) wa_push(&p->labels, old->notes.at[i].text);
}

static wa_decision emit(wa_turn *turn, wa_value event) {
    wa_emit(turn, event);
    return wa_accept();
}

static wa_decision pay(wa_turn *turn, const Purse *, const Pay *c) { return emit(turn, WA_OF(Paid, c)); }
static wa_decision label(wa_turn *turn, const Purse *, const Label *c) { return emit(turn, WA_OF(Labelled, c)); }
static wa_decision pad(wa_turn *turn, const Purse *, const Pad *c) { return emit(turn, WA_OF(Padded, c)); }

static void paid(Purse *p, const Paid *e) { p->cents += e->cents; }
static void labelled(Purse *p, const Labelled *e) { wa_push(&p->labels, e->text); }
static void padded(Purse *, const Padded *) {}

// clang-format off
WA_BEHAVIOUR(purse, "purse", Purse,
    WA_DECIDE(Pay, pay),
    WA_DECIDE(Label, label, WA_ALIASES("note")),
    WA_DECIDE(Pad, pad),
    WA_APPLY(Paid, paid),
    WA_APPLY(Padded, padded),
    WA_APPLY(Labelled, labelled, WA_ALIASES("noted")),
    WA_UPCAST("paid", PaidV1, Paid, paid_v1),
    WA_SNAPSHOT_VERSION("2"),
    WA_MIGRATE("1", PurseV1, from_v1),
    WA_KEEP_EVENTS(100000),
    WA_EXPIRE_AFTER("720h"));
// clang-format on

WA_EXPORT(purse);
