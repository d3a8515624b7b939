#include "probe.h"

wa_decision remind(wa_turn *turn, const Probe *p, const Remind *c) {
    wa_value command = WA(Append, c->value);
    if (c->cron.len > 0) {
        wa_start_cron_timer(turn, c->name, c->cron, c->zone, command);
    } else if (c->every_ms != 0) {
        wa_start_repeating_timer(turn, c->name, c->after_ms, c->every_ms, command);
    } else {
        wa_start_timer(turn, c->name, c->after_ms, command);
    }
    return unchanged(p);
}

wa_decision forget(wa_turn *turn, const Probe *p, const Forget *c) {
    wa_cancel_timer(turn, c->name);
    return unchanged(p);
}

wa_decision stash_until(wa_turn *turn, const Probe *p, const StashUntil *c) {
    if ((int64_t)p->log.len < c->count) return wa_stash(c->expiry_ms ? c->expiry_ms : WA_HOUR);
    return record(turn, p, wa_json_value(c->value));
}

wa_decision hold(wa_turn *turn, const Probe *, const Hold *) {
    wa_emit(turn, WA(Held, turn->message_id));
    return wa_defer_reply(0);
}

wa_decision release(wa_turn *turn, const Probe *p, const Release *c) {
    wa_emit(turn, WA(Released));
    for (size_t i = 0; i < p->held.len; i++) wa_reply_to(turn, p->held.at[i], wa_json_value(c->value));
    return unchanged(p);
}

void held(Probe *p, const Held *e) { wa_push(&p->held, e->message_id); }

void released(Probe *p, const Released *) { p->held = (Texts){0}; }
