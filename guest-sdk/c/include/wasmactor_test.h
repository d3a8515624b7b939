// Native tests of behaviours, with no daemon and no Wasm. The kit has the main function.
//
// Every value goes through the encoding that it would in Wasm, and values are compared as JSON. Unasked, a test also
// fails if a decider or query changes the state, if the state does not survive a snapshot or points to memory that
// is not the SDK's, or if a command is not accepted and the test does not expect that.
#ifndef WASMACTOR_TEST_H
#define WASMACTOR_TEST_H

#include "wasmactor.h"

// WA_TEST(name) { ... }. A test ends at its first failure. Arguments to the program choose tests by part of a name.
#define WA_TEST(name)                                                                                                  \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void wa_register_##name(void) { wa_test_register(#name, name); }               \
    static void name(void)

#define wa_check(...) WA_HERE_((__VA_ARGS__) ? (void)0 : wa_test_fail("%s is false", #__VA_ARGS__))
#define wa_check_same(got, ...) WA_HERE_(wa_check_same_("the value", got, __VA_ARGS__))

// One actor
// ---------

// wa_given(behaviour, events...) starts an actor that has stored these events, and resets wa_next.
// An event may be an earlier build's: of a type that a WA_UPCAST takes, or wa_named.
#define wa_given(behaviour, ...) WA_WITH_VALUES_(wa_given_(behaviour, wa_nothing, wa_values_), __VA_ARGS__)
// The same, after a snapshot. The state may be an earlier build's: of a type that a WA_MIGRATE takes.
#define wa_given_state(behaviour, state, ...) WA_WITH_VALUES_(wa_given_(behaviour, state, wa_values_), __VA_ARGS__)

// The context of the next commands, whose message ids are "m1", "m2" and so on. Assign to it.
typedef struct wa_scene {
    wa_address self;           // At first, the id is "test".
    wa_address sender, parent; // At first, nobody.
    int64_t now;               // At first, the start of 2030.
    uint64_t seed;             // It goes up by one with each command.
    uint32_t attempt;
    bool waiting; // At first, true.
} wa_scene;

// These decide a command or a callback, and apply its events.
#define wa_when(command) WA_HERE_(wa_when_(command))
#define wa_when_answered(from, then, reply) WA_HERE_(wa_notify_(WA_PART_ANSWER, from, then, reply, "", ""))
#define wa_when_ask_failed(from, then, code, detail)                                                                   \
    WA_HERE_(wa_notify_(WA_PART_ANSWER, from, then, wa_nothing, code, detail))
#define wa_when_fetched(endpoint, then, body) wa_when_answered(WA_FETCHER_(endpoint), then, body)
#define wa_when_fetch_failed(endpoint, then, code, detail) wa_when_ask_failed(WA_FETCHER_(endpoint), then, code, detail)
#define wa_when_ended(watched, then) WA_HERE_(wa_notify_(WA_PART_ENDED, watched, then, wa_nothing, "", ""))
#define wa_when_child_failed(child, then, code, detail)                                                                \
    WA_HERE_(wa_notify_(WA_PART_CHILD_FAILED, child, then, wa_nothing, code, detail))

// wa_then(events...) expects exactly these events.
#define wa_then(...) WA_WITH_VALUES_(wa_then_(wa_values_), __VA_ARGS__)
#define wa_replied(reply) WA_HERE_(wa_replied_(reply))
#define wa_deferred(limit) WA_HERE_(wa_deferred_(limit))
// wa_caused(wa_tell, to, command) expects an effect: name its function, and its arguments after the turn.
#define wa_caused(effect, ...) WA_HERE_((effect(wa_expected_turn_() __VA_OPT__(, ) __VA_ARGS__), wa_caused_()))
// No effects but the events, and those that have been expected.
#define wa_nothing_else() WA_HERE_(wa_nothing_else_())
#define wa_logged(part) WA_HERE_(wa_logged_(part))

#define wa_rejected(code) WA_HERE_(wa_rejected_(code))
#define wa_stashed(expiry) WA_HERE_(wa_stashed_(expiry))
#define wa_invalid(part_of_detail) WA_HERE_(wa_invalid_(part_of_detail))
#define wa_panicked(part_of_detail) WA_HERE_(wa_panicked_(part_of_detail))

// The state as callers see it.
#define wa_state_is(state) WA_HERE_(wa_state_is_(state))
// The arguments may be wa_nothing.
#define wa_query_gives(name, arguments, result) WA_HERE_(wa_query_gives_(name, arguments, result))

// Several actors, and time
// ------------------------
// These run behaviours under the host's own rules, lent by the wasmactord on PATH or in $WASMACTORD, with no limit
// on fuel or memory. Each test has a world of its own, and each call returns when the actors have come to rest.
// An actor is "type/id".

#define wa_world_deploy(behaviour) WA_HERE_(wa_world_deploy_(behaviour, ""))
#define wa_world_deploy_as(behaviour, type) WA_HERE_(wa_world_deploy_(behaviour, type))
#define wa_world_set(type, settings) WA_HERE_(wa_world_set_(type, settings))
// Gives an actor the history in a file of `wasmactord export`, and gives that actor.
#define wa_world_import(path) WA_HERE_(wa_world_import_(path))

typedef struct wa_sent {
    wa_text message_id; // Empty if it was not accepted,
    wa_text refusal;    // with this code.
} wa_sent;

// These give a wa_sent, for the three after them: at once, or later.
#define wa_world_ask(actor, command) WA_HERE_(wa_world_send_("ask", actor, 0, command))
#define wa_world_tell(actor, command) WA_HERE_(wa_world_send_("tell", actor, 0, command))
#define wa_world_tell_after(actor, delay, command) WA_HERE_(wa_world_send_("tell", actor, delay, command))
#define wa_world_replied(sent, reply) WA_HERE_(wa_world_replied_(sent, reply))
#define wa_world_rejected(sent, code) WA_HERE_(wa_world_rejected_(sent, code))
#define wa_world_pending(sent) WA_HERE_(wa_world_pending_(sent))

// These give the time afterwards.
#define wa_world_advance(duration) WA_HERE_(wa_world_pass_("advance", duration))
#define wa_world_restart_after(duration) WA_HERE_(wa_world_pass_("restart", duration))

#define wa_world_state_is(actor, state) wa_world_query_gives(actor, "", wa_nothing, state)
// The state after an actor's first `seq` events.
#define wa_world_state_at_is(actor, seq, state) wa_check_same(wa_json_value(wa_world_state_at(actor, seq)), state)
#define wa_world_query_gives(actor, name, arguments, result) WA_HERE_(wa_world_read_(actor, name, arguments, result))
#define wa_world_events_are(actor, ...) WA_WITH_VALUES_(wa_world_events_are_(actor, wa_values_), __VA_ARGS__)

// wa_world_published(topic, key, values...) expects all that a topic has under one key, in order.
#define wa_world_published(topic, key, ...) WA_WITH_VALUES_(wa_world_published_(topic, key, wa_values_), __VA_ARGS__)

// A world opens no connection. This expects such a fetch to be waiting, and gives the message id of the oldest.
#define wa_world_fetching(endpoint, request) WA_HERE_(wa_world_fetching_(endpoint, request))
// The body may be wa_nothing. After 408, 429 or 5xx, the fetch waits again once the clock has reached its next try.
#define wa_world_respond(message_id, status, body) WA_HERE_(wa_world_respond_(message_id, status, body))

// These give a wa_json, as the HTTP API has it but with plain arrays. WA_DECODE picks fields out of one.
#define wa_world_state(actor) WA_HERE_(wa_world_do_("read", actor, wa_str("")))
#define wa_world_state_at(actor, seq) WA_HERE_(wa_world_state_at_(actor, seq))
#define wa_world_mailbox(actor) WA_HERE_(wa_world_do_("mailbox", actor, wa_str("")))
#define wa_world_timers(actor) WA_HERE_(wa_world_do_("timers", actor, wa_str("")))
#define wa_world_dead_letters() WA_HERE_(wa_world_do_("dead_letters", "", wa_str("")))
#define wa_world_topic(topic) WA_HERE_(wa_world_topic_(topic))
#define wa_world_fetches() WA_HERE_(wa_world_do_("fetches", "", wa_str("")))

#define wa_world_resume(actor) WA_HERE_((void)wa_world_do_("resume", actor, wa_str("")))
#define wa_world_skip(actor) WA_HERE_((void)wa_world_do_("skip", actor, wa_str("")))
#define wa_world_redrive(message_id) WA_HERE_((void)wa_world_do_("redrive", "", message_id))

WA_BEGIN_

extern wa_scene wa_next;

void wa_test_register(const char *name, void (*test)(void));
void wa_test_fail(const char *format, ...) WA_PRINTF_(1) __attribute__((noreturn));

// What the macros call. A list of values ends with wa_nothing.
void wa_here_(const char *file, int line);
void wa_check_same_(const char *what, wa_value got, wa_value want);
void wa_given_(wa_behaviour *behaviour, wa_value state, const wa_value *events);
void wa_when_(wa_value command);
void wa_notify_(wa_part_kind kind, wa_address about, wa_value then, wa_value reply, const char *code,
                const char *detail);
void wa_then_(const wa_value *events);
void wa_replied_(wa_value reply);
void wa_deferred_(int64_t limit);
wa_turn *wa_expected_turn_(void);
void wa_caused_(void);
void wa_nothing_else_(void);
void wa_logged_(const char *part);
void wa_rejected_(const char *code);
void wa_stashed_(int64_t expiry);
void wa_invalid_(const char *part);
void wa_panicked_(const char *part);
void wa_state_is_(wa_value state);
void wa_query_gives_(const char *name, wa_value arguments, wa_value result);
void wa_world_deploy_(wa_behaviour *behaviour, const char *type);
void wa_world_set_(const char *type, wa_value settings);
const char *wa_world_import_(const char *path);
wa_json wa_world_state_at_(const char *actor, uint64_t seq);
wa_sent wa_world_send_(const char *verb, const char *actor, int64_t delay, wa_value command);
void wa_world_replied_(wa_sent sent, wa_value reply);
void wa_world_rejected_(wa_sent sent, const char *code);
void wa_world_pending_(wa_sent sent);
int64_t wa_world_pass_(const char *verb, int64_t duration);
void wa_world_read_(const char *actor, const char *query, wa_value arguments, wa_value want);
void wa_world_events_are_(const char *actor, const wa_value *events);
wa_json wa_world_topic_(const char *topic);
void wa_world_published_(const char *topic, const char *key, const wa_value *values);
wa_text wa_world_fetching_(const char *endpoint, wa_request request);
void wa_world_respond_(wa_text message_id, int status, wa_value body);
wa_json wa_world_do_(const char *verb, const char *actor, wa_text message_id);

WA_END_

#define WA_HERE_(call) (wa_here_(__FILE__, __LINE__), call)
// A response's sender. On a host its id is the fetch's.
#define WA_FETCHER_(endpoint) wa_at(wa_format("endpoint:%s", endpoint), wa_str("test"))
#define WA_WITH_VALUES_(call, ...)                                                                                     \
    do {                                                                                                               \
        const wa_value wa_values_[] = {__VA_ARGS__ __VA_OPT__(, ) wa_nothing};                                         \
        WA_HERE_(call);                                                                                                \
    } while (0)

#endif
