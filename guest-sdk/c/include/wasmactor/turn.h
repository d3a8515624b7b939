// What a decider knows, and what it can cause. Nothing happens until it returns; then all commits as one, in order.
#ifndef WASMACTOR_TURN_H
#define WASMACTOR_TURN_H

#include "types.h"

// Times and durations are in milliseconds.
#define WA_SECOND INT64_C(1000)
#define WA_MINUTE (60 * WA_SECOND)
#define WA_HOUR (60 * WA_MINUTE)

WA_BEGIN_

// An actor. The zero value is nobody.
typedef struct wa_address {
    wa_text type, id;
} wa_address;

// The actor "type/id". The id may hold slashes.
wa_address wa_actor(const char *address);
wa_address wa_at(wa_text type, wa_text id);

typedef struct wa_turn {
    wa_address self;    // Its type is the name deployed under.
    wa_address sender;  // Nobody for a caller outside. In a callback, the actor that it is about.
    wa_address parent;  // Nobody unless this actor was spawned.
    wa_text message_id; // The same on every attempt. Store it in an event to answer a deferred reply.
    uint64_t seq;       // How many events the actor has stored.
    uint32_t attempt;   // How often this command has failed before.
    bool waiting;       // Whether a caller waits for the reply.
    int64_t now;        // Unix milliseconds.
    wa_text code;       // In a callback, why the ask, the fetch or the child failed.
    wa_text detail;
    struct wa_effects *effects_;
} wa_turn;

// What a decider returns: the result of one of the five functions below.
typedef struct wa_decision {
    int kind_;
    const wa_type *reply_type_;
    wa_json reply_;
    wa_text code_, detail_;
    int64_t wait_;
} wa_decision;

// Accepts the command, with the reply {}.
wa_decision wa_accept(void) WA_MUST_USE_;
wa_decision wa_reply(wa_value reply) WA_MUST_USE_;
// Accepts the command, and keeps its caller waiting for wa_reply_to or wa_reject_to. A limit of 0 is 24 hours.
wa_decision wa_defer_reply(int64_t limit) WA_MUST_USE_;
// Refuses the command, and drops the effects so far. Programs rely on the code; people read the rest.
wa_decision wa_reject(const char *code, const char *format, ...) WA_PRINTF_(2) WA_MUST_USE_;
// Drops the effects so far, and has the command offered again after the actor's next event, until it expires.
wa_decision wa_stash(int64_t expiry) WA_MUST_USE_;

// Stores an event, which needs a WA_APPLY.
void wa_emit(wa_turn *turn, wa_value event);

// Sends a command and expects nothing back. If it is rejected it becomes a dead letter.
void wa_tell(wa_turn *turn, wa_address to, wa_value command);
void wa_tell_after(wa_turn *turn, wa_address to, int64_t delay, wa_value command);

// Sends a command. The outcome, or a time-out (30 seconds unless set), comes back as `then`: see WA_ON_ANSWER.
void wa_ask(wa_turn *turn, wa_address to, wa_value command, wa_value then);
void wa_ask_within(wa_turn *turn, wa_address to, int64_t timeout, wa_value command, wa_value then);

// Adds a value to a topic. Subscribers get the values of one key in order; with an empty key, in any order.
void wa_publish(wa_turn *turn, wa_text topic, wa_text key, wa_value value);
void wa_publish_after(wa_turn *turn, wa_text topic, wa_text key, int64_t delay, wa_value value);

// An HTTP request. Its path is added to an endpoint's URL, and is empty or starts with / or ?. Pass users' text
// through wa_url_escape. A path that could leave the endpoint, as with "..", fails the turn.
typedef struct wa_request {
    wa_text method, path;
    wa_value body; // Sent as JSON, unless it is wa_nothing.
} wa_request;

wa_request wa_http(const char *method, wa_text path, wa_value body);

// Sends a request to an endpoint that the operator has named. The response, or a time-out, comes back as with wa_ask.
// Until then the host retries failed connections, 408, 429 and 5xx, always with the same Idempotency-Key.
void wa_fetch(wa_turn *turn, wa_text endpoint, wa_request request, wa_value then);
void wa_fetch_within(wa_turn *turn, wa_text endpoint, int64_t timeout, wa_request request, wa_value then);

// A timer sends this actor a command, and replaces any timer of its name. An empty zone is UTC.
void wa_start_timer(wa_turn *turn, wa_text name, int64_t after, wa_value command);
void wa_start_repeating_timer(wa_turn *turn, wa_text name, int64_t after, int64_t every, wa_value command);
void wa_start_cron_timer(wa_turn *turn, wa_text name, wa_text cron, wa_text zone, wa_value command);
void wa_cancel_timer(wa_turn *turn, wa_text name);

// These answer an earlier command whose reply was deferred.
void wa_reply_to(wa_turn *turn, wa_text message_id, wa_value reply);
void wa_reject_to(wa_turn *turn, wa_text message_id, wa_text code, wa_text detail);

typedef enum wa_directive { WA_RESTART = 1, WA_RESUME, WA_STOP, WA_ESCALATE } wa_directive;

// Makes an actor this one's child. Each time it escalates, `then` comes, unless it is wa_nothing: see
// WA_ON_CHILD_FAILED.
void wa_spawn(wa_turn *turn, wa_address child, wa_value then);
void wa_direct(wa_turn *turn, wa_address child, wa_directive directive);

// `then` comes once, when the other actor stops: see WA_ON_ENDED.
void wa_watch(wa_turn *turn, wa_address other, wa_value then);
void wa_unwatch(wa_turn *turn, wa_address other);

// Stops this actor and its children after the turn. Its history stays.
void wa_stop(wa_turn *turn);

WA_END_

// The command check_back, by which the host asks about a prepared tell, and the reply to it.
WA_STRUCT(WaCheckBack, (wa_text, message_id), (wa_text, type), (wa_text, id), (wa_text, command), (wa_json, body),
          (wa_text, idempotency_key));
WA_ENUM(WaFate, (WA_UNKNOWN, "unknown"), (WA_COMMIT, "commit"), (WA_CANCEL, "cancel"));
WA_STRUCT(WaVerdict, (WaFate, decision));

#endif
