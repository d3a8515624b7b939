// The probe: a behaviour with a command for each thing that a guest can do, right or wrong. ../README.md lists them.
#ifndef PROBE_H
#define PROBE_H

#include <wasmactor.h>

WA_LIST(Values, wa_json);
WA_LIST(Texts, wa_text);
WA_STRUCT(Probe, (Values, log), (Texts, held, WA_HIDDEN));
WA_STRUCT(Count, (int64_t, count));

// probe.c
WA_STRUCT(Append, (wa_json, value));
WA_SAME(Appended, Append);
WA_SAME(Echo, Append);
WA_STRUCT(Reject);
WA_STRUCT(Log, (wa_text, text));
WA_STRUCT(Draw);
WA_STRUCT(Drawn);

// Accepts a command that leaves the log as it is.
wa_decision unchanged(const Probe *p);
// Accepts a command, and adds an entry to the log.
wa_decision record(wa_turn *turn, const Probe *p, wa_value entry);

// fail.c
WA_STRUCT(Crash);
WA_STRUCT(CrashUntil, (int64_t, attempt), (wa_json, value));
WA_STRUCT(Spin);
WA_STRUCT(Hog);
WA_STRUCT(Recurse);

wa_decision crash(wa_turn *, const Probe *, const Crash *);
wa_decision crash_until(wa_turn *, const Probe *, const CrashUntil *);
wa_decision spin(wa_turn *, const Probe *, const Spin *);
wa_decision hog(wa_turn *, const Probe *, const Hog *);
wa_decision recurse(wa_turn *, const Probe *, const Recurse *);

// talk.c
WA_STRUCT(Delivery, (wa_text, type), (wa_text, id), (wa_text, command), (wa_json, body),
          (int64_t, delay_ms, WA_OPTIONAL));
WA_LIST(Deliveries, Delivery);
WA_STRUCT(Send, (Deliveries, to));
WA_STRUCT(Relay, (wa_text, to), (int64_t, hops));
WA_STRUCT(Call, (wa_text, type), (wa_text, id), (wa_text, command), (wa_json, body),
          (int64_t, timeout_ms, WA_OPTIONAL));
WA_STRUCT(Answered);

wa_decision send_all(wa_turn *, const Probe *, const Send *);
wa_decision relay(wa_turn *, const Probe *, const Relay *);
wa_decision call(wa_turn *, const Probe *, const Call *);
wa_decision answered(wa_turn *, const Probe *, const Answered *, const wa_json *);
wa_decision check_back(wa_turn *, const Probe *, const WaCheckBack *);

// outside.c
WA_STRUCT(Publish, (wa_text, topic), (wa_text, key), (wa_json, value), (int64_t, after_ms, WA_OPTIONAL));
WA_STRUCT(Fetch, (wa_text, endpoint), (wa_text, method), (wa_text, path), (wa_json, body, WA_OPTIONAL),
          (int64_t, timeout_ms, WA_OPTIONAL));

wa_decision publish(wa_turn *, const Probe *, const Publish *);
wa_decision fetch(wa_turn *, const Probe *, const Fetch *);

// wait.c
WA_STRUCT(Remind, (wa_text, name), (int64_t, after_ms, WA_OPTIONAL), (int64_t, every_ms, WA_OPTIONAL),
          (wa_text, cron, WA_OPTIONAL), (wa_text, zone, WA_OPTIONAL), (wa_json, value));
WA_STRUCT(Forget, (wa_text, name));
WA_STRUCT(StashUntil, (int64_t, count), (wa_json, value), (int64_t, expiry_ms, WA_OPTIONAL));
WA_STRUCT(Hold);
WA_STRUCT(Held, (wa_text, message_id));
WA_STRUCT(Release, (wa_json, value));
WA_STRUCT(Released);

wa_decision remind(wa_turn *, const Probe *, const Remind *);
wa_decision forget(wa_turn *, const Probe *, const Forget *);
wa_decision stash_until(wa_turn *, const Probe *, const StashUntil *);
wa_decision hold(wa_turn *, const Probe *, const Hold *);
wa_decision release(wa_turn *, const Probe *, const Release *);
void held(Probe *, const Held *);
void released(Probe *, const Released *);

// supervise.c
WA_STRUCT(Spawn, (wa_text, id));
WA_STRUCT(ChildFailed);
WA_STRUCT(Direct, (wa_text, id), (wa_text, directive));
WA_STRUCT(Watch, (wa_text, type), (wa_text, id));
WA_SAME(Unwatch, Watch);
WA_STRUCT(Ended);
WA_STRUCT(Stop);

wa_decision spawn(wa_turn *, const Probe *, const Spawn *);
wa_decision child_failed(wa_turn *, const Probe *, const ChildFailed *);
wa_decision direct(wa_turn *, const Probe *, const Direct *);
wa_decision watch(wa_turn *, const Probe *, const Watch *);
wa_decision unwatch(wa_turn *, const Probe *, const Unwatch *);
wa_decision ended(wa_turn *, const Probe *, const Ended *);
wa_decision stop(wa_turn *, const Probe *, const Stop *);

wa_behaviour probe;

#endif
