#include "probe.h"

WA_STRUCT(ChildEntry, (wa_text, child_failed));
WA_STRUCT(EndEntry, (wa_text, ended));

wa_decision spawn(wa_turn *turn, const Probe *p, const Spawn *c) {
    wa_spawn(turn, wa_at(turn->self.type, c->id), WA(ChildFailed));
    return unchanged(p);
}

wa_decision child_failed(wa_turn *turn, const Probe *p, const ChildFailed *) {
    return record(turn, p, WA(ChildEntry, turn->sender.id));
}

wa_decision direct(wa_turn *turn, const Probe *p, const Direct *c) {
    static const char *const words[] = {
        [WA_RESTART] = "restart", [WA_RESUME] = "resume", [WA_STOP] = "stop", [WA_ESCALATE] = "escalate"};
    for (wa_directive directive = WA_RESTART; directive <= WA_ESCALATE; directive++) {
        if (!wa_is(c->directive, words[directive])) continue;
        wa_direct(turn, wa_at(turn->self.type, c->id), directive);
        return unchanged(p);
    }
    return wa_reject("unknown_directive", "the directive must be restart, resume, stop or escalate");
}

wa_decision watch(wa_turn *turn, const Probe *p, const Watch *c) {
    wa_watch(turn, wa_at(c->type, c->id), WA(Ended));
    return unchanged(p);
}

wa_decision unwatch(wa_turn *turn, const Probe *p, const Unwatch *c) {
    wa_unwatch(turn, wa_at(c->type, c->id));
    return unchanged(p);
}

wa_decision ended(wa_turn *turn, const Probe *p, const Ended *) {
    return record(turn, p, WA(EndEntry, turn->sender.id));
}

wa_decision stop(wa_turn *turn, const Probe *p, const Stop *) {
    wa_stop(turn);
    return unchanged(p);
}
