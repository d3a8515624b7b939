#include "probe.h"

#include <stdlib.h>
#include <time.h>

WA_STRUCT(Drawing, (int64_t, time_ms), (int, random));

static wa_decision reply_count(size_t count) { return wa_reply(WA(Count, (int64_t)count)); }

wa_decision unchanged(const Probe *p) { return reply_count(p->log.len); }

wa_decision record(wa_turn *turn, const Probe *p, wa_value entry) {
    wa_emit(turn, WA(Appended, wa_encode(entry)));
    return reply_count(p->log.len + 1);
}

static wa_decision append(wa_turn *turn, const Probe *p, const Append *c) {
    return record(turn, p, wa_json_value(c->value));
}

static void appended(Probe *p, const Appended *e) { wa_push(&p->log, e->value); }

static void count(const Probe *p, Count *result) { result->count = (int64_t)p->log.len; }

static wa_decision reject(wa_turn *, const Probe *, const Reject *) {
    return wa_reject("probe_rejected", "the probe was asked to reject this");
}

static wa_decision echo(wa_turn *, const Probe *, const Echo *c) { return wa_reply(wa_json_value(c->value)); }

static wa_decision log_text(wa_turn *, const Probe *p, const Log *c) {
    wa_log(WA_INFO, "%s", wa_cstr(c->text));
    return unchanged(p);
}

static wa_decision draw(wa_turn *turn, const Probe *p, const Draw *) {
    wa_emit(turn, WA(Drawn));
    return reply_count(p->log.len + 1);
}

static void drawn(Probe *p, const Drawn *) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    wa_push(&p->log, wa_encode(WA(Drawing, (now.tv_sec * WA_SECOND) + (now.tv_nsec / 1000000), rand())));
}

// clang-format off
WA_BEHAVIOUR(probe, "probe", Probe,
    WA_DECIDE(Append, append), WA_APPLY(Appended, appended), WA_QUERY("count", Count, count),
    WA_DECIDE(Reject, reject), WA_DECIDE(Echo, echo), WA_DECIDE(Log, log_text),
    WA_DECIDE(Draw, draw), WA_APPLY(Drawn, drawn),

    WA_DECIDE(Crash, crash), WA_DECIDE(CrashUntil, crash_until),
    WA_DECIDE(Spin, spin), WA_DECIDE(Hog, hog), WA_DECIDE(Recurse, recurse),

    WA_DECIDE(Send, send_all), WA_DECIDE(Relay, relay),
    WA_DECIDE(Call, call), WA_ON_ANSWER(Answered, wa_json, answered),
    WA_ON_CHECK_BACK(check_back),

    WA_DECIDE(Publish, publish), WA_DECIDE(Fetch, fetch),

    WA_DECIDE(Remind, remind), WA_DECIDE(Forget, forget), WA_DECIDE(StashUntil, stash_until),
    WA_DECIDE(Hold, hold), WA_APPLY(Held, held), WA_DECIDE(Release, release), WA_APPLY(Released, released),

    WA_DECIDE(Spawn, spawn), WA_ON_CHILD_FAILED(ChildFailed, child_failed), WA_DECIDE(Direct, direct),
    WA_DECIDE(Watch, watch), WA_DECIDE(Unwatch, unwatch), WA_ON_ENDED(Ended, ended), WA_DECIDE(Stop, stop));
// clang-format on

WA_EXPORT(probe);
