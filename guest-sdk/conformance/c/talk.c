#include "probe.h"

WA_STRUCT(Success, (wa_json, reply));
WA_STRUCT(Failure, (wa_text, error));

wa_decision send_all(wa_turn *turn, const Probe *p, const Send *c) {
    for (size_t i = 0; i < c->to.len; i++) {
        const Delivery *d = &c->to.at[i];
        wa_tell_after(turn, wa_at(d->type, d->id), d->delay_ms, wa_named(d->command, wa_json_value(d->body)));
    }
    return unchanged(p);
}

wa_decision relay(wa_turn *turn, const Probe *p, const Relay *c) {
    if (c->hops > 0) wa_tell(turn, wa_at(turn->self.type, c->to), WA(Relay, .to = turn->self.id, .hops = c->hops - 1));
    return unchanged(p);
}

wa_decision call(wa_turn *turn, const Probe *p, const Call *c) {
    wa_value command = wa_named(c->command, wa_json_value(c->body));
    wa_ask_within(turn, wa_at(c->type, c->id), c->timeout_ms, command, WA(Answered));
    return unchanged(p);
}

wa_decision answered(wa_turn *turn, const Probe *p, const Answered *, const wa_json *reply) {
    if (!reply) return record(turn, p, WA(Failure, turn->code));
    return record(turn, p, WA(Success, *reply));
}

wa_decision check_back(wa_turn *, const Probe *p, const WaCheckBack *) {
    WaFate last;
    if (p->log.len == 0 || WA_DECODE(WaFate, p->log.at[p->log.len - 1], &last)) last = WA_UNKNOWN;
    return wa_reply(WA(WaVerdict, last));
}
