// An actor type: its state, and the functions that handle each message.
#ifndef WASMACTOR_BEHAVIOUR_H
#define WASMACTOR_BEHAVIOUR_H

#include "turn.h"

// WA_BEHAVIOUR(order, "order", Order, parts...) defines `order`, which a header declares as `wa_behaviour order;`.
// A handler whose parameters are not exactly those below does not compile.
#define WA_BEHAVIOUR(id, type_name, State, ...)                                                                        \
    const wa_definition *id(void) {                                                                                    \
        typedef State wa_state_;                                                                                       \
        static const wa_part parts[] = {__VA_ARGS__};                                                                  \
        static const wa_definition definition = {type_name, &wa_type_##State, parts, sizeof parts / sizeof *parts};    \
        return &definition;                                                                                            \
    }                                                                                                                  \
    wa_behaviour id

// Makes a behaviour the module's own.
#define WA_EXPORT(id)                                                                                                  \
    WA_LINKAGE_ const wa_definition *wa_exported(void) { return id(); }                                                \
    WA_LINKAGE_ wa_behaviour wa_exported

// wa_decision decider(wa_turn *, const State *, const Command *)
#define WA_DECIDE(Command, decider, ...) WA_DECIDER_(WA_PART_COMMAND, Command, decider, __VA_ARGS__)

// void applier(State *, const Event *)
#define WA_APPLY(Event, applier, ...)                                                                                  \
    {WA_HANDLER_(WA_PART_EVENT, void (*)(wa_state_ *, const Event *), applier), .input = &wa_type_##Event, __VA_ARGS__}

// After its function a command may have these, in this order; an event or a callback, the first two.
#define WA_NAME(wire_name) .name = (wire_name) // In place of its type's name.
#define WA_ALIASES(names) .aliases = (names)   // Other names that it is read under, with spaces between.
#define WA_REPLIES(T) .reply = &wa_type_##T    // Publishes the reply's schema. Another type then fails the turn.
#define WA_PRIVATE .is_private = true          // Only actors and timers may send it.
#define WA_ALLOW_UNKNOWN_FIELDS .is_open = true

// void query(const State *, Result *), where the result starts as zero.
#define WA_QUERY(wire_name, Result, query)                                                                             \
    {WA_HANDLER_(WA_PART_QUERY, void (*)(const wa_state_ *, Result *), query), WA_NAME(wire_name), WA_REPLIES(Result)}

// void query(const wa_turn *, const State *, const Arguments *, Result *)
#define WA_QUERY_WITH(wire_name, Arguments, Result, query)                                                             \
    {WA_HANDLER_(WA_PART_QUERY, void (*)(const wa_turn *, const wa_state_ *, const Arguments *, Result *), query),     \
     .input = &wa_type_##Arguments, WA_NAME(wire_name), WA_REPLIES(Result)}

// Callbacks: commands that only the host can deliver, with their fields as the effect set them.
//
// wa_decision decider(wa_turn *, const State *, const Then *, const Answer *)
// The answer is null if the ask failed. The turn's code is then the other actor's, or the host's, such as "timeout",
// or "invalid_reply" if the reply is not an Answer. A fetch fails with "http_404" and so on, when the turn's detail is
// the response's body; or with "unreachable", "unknown_endpoint", "too_large" or "timeout".
#define WA_ON_ANSWER(Then, Answer, decider, ...)                                                                       \
    {WA_HANDLER_(WA_PART_ANSWER, wa_decision(*)(wa_turn *, const wa_state_ *, const Then *, const Answer *), decider), \
     .input = &wa_type_##Then, .answer = &wa_type_##Answer, __VA_ARGS__}
// These two take deciders like WA_DECIDE's.
#define WA_ON_ENDED(Then, decider, ...) WA_DECIDER_(WA_PART_ENDED, Then, decider, __VA_ARGS__)
#define WA_ON_CHILD_FAILED(Then, decider, ...) WA_DECIDER_(WA_PART_CHILD_FAILED, Then, decider, __VA_ARGS__)

// A decider of WaCheckBack, which replies with a WaVerdict.
#define WA_ON_CHECK_BACK(decider)                                                                                      \
    WA_DECIDE(WaCheckBack, decider, WA_NAME("check_back"), WA_REPLIES(WaVerdict), WA_PRIVATE)

// void initial(State *) fills in each actor's state, from zero, before any event.
#define WA_INITIAL(initial) {WA_HANDLER_(WA_PART_INITIAL, void (*)(wa_state_ *), initial)}

// The type's defaults for a tell that fails: a wa_directive, and waits such as "500ms 5s 1m".
#define WA_ON_FAILURE(its_directive) {.kind = WA_PART_ON_FAILURE, .directive = (its_directive)}
#define WA_RETRY_AFTER(waits) {.kind = WA_PART_RETRY_AFTER, .setting = (waits)}

// Fields of the state's JSON by which callers can list and count actors, such as "status customer.id".
#define WA_INDEXES(fields) {.kind = WA_PART_INDEXES, .setting = (fields)}

// Lets builds with the same version and state type share snapshots. Change it whenever an applier changes.
#define WA_SNAPSHOT_VERSION(version) {.kind = WA_PART_SNAPSHOT_VERSION, .setting = (version)}

// void upcaster(const Old *, Event *) reads an event as an earlier build stored it, under that name, and fills in a
// current one, from zero, for its applier. Of a name's current event and then its upcasters, the host takes the first
// whose fields are exactly those stored.
#define WA_UPCAST(stored_name, Old, Event, upcaster)                                                                   \
    {WA_HANDLER_(WA_PART_UPCAST, void (*)(const Old *, Event *), upcaster), .input = &wa_type_##Old,                   \
     WA_NAME(stored_name), .reply = &wa_type_##Event}

// void migration(const Old *, State *) fills in the state, from zero, from a snapshot of a build that had this
// WA_SNAPSHOT_VERSION. Old is a copy of that build's state, with every field as it was; its types may be renamed.
#define WA_MIGRATE(version, Old, migration)                                                                            \
    {WA_HANDLER_(WA_PART_MIGRATE, void (*)(const Old *, wa_state_ *), migration), .input = &wa_type_##Old,             \
     .setting = (version)}

// The type's defaults for how many of its latest events an actor keeps, and how long a finished one stays: "720h".
#define WA_KEEP_EVENTS(its_count) {.kind = WA_PART_KEEP_EVENTS, .count = (its_count)}
#define WA_EXPIRE_AFTER(wait) {.kind = WA_PART_EXPIRE_AFTER, .setting = (wait)}

WA_BEGIN_

// The first four are numbered as the ABI's notices.
typedef enum wa_part_kind {
    WA_PART_COMMAND,
    WA_PART_ANSWER,
    WA_PART_ENDED,
    WA_PART_CHILD_FAILED,
    WA_PART_EVENT,
    WA_PART_QUERY,
    WA_PART_INITIAL,
    WA_PART_ON_FAILURE,
    WA_PART_RETRY_AFTER,
    WA_PART_SNAPSHOT_VERSION,
    WA_PART_INDEXES,
    WA_PART_UPCAST,
    WA_PART_MIGRATE,
    WA_PART_KEEP_EVENTS,
    WA_PART_EXPIRE_AFTER,
} wa_part_kind;

typedef struct wa_part {
    wa_part_kind kind;
    void (*function)(void);
    const char *where;
    const wa_type *input, *answer;
    const char *name, *aliases;
    const wa_type *reply; // Or the event that an upcaster makes.
    bool is_private, is_open;
    wa_directive directive;
    const char *setting;
    int64_t count;
} wa_part;

typedef struct wa_definition {
    const char *type_name;
    const wa_type *state;
    const wa_part *parts;
    size_t part_count;
} wa_definition;

WA_END_

typedef const wa_definition *wa_behaviour(void);

#define WA_HANDLER_(its_kind, Signature, handler)                                                                      \
    .kind = (its_kind), .function = (void (*)(void))WA_EXACTLY_(Signature, &(handler)),                                \
    .where = #handler " (" __FILE__ ")"
#define WA_DECIDER_(its_kind, Command, decider, ...)                                                                   \
    {WA_HANDLER_(its_kind, wa_decision(*)(wa_turn *, const wa_state_ *, const Command *), decider),                    \
     .input = &wa_type_##Command, __VA_ARGS__}

#endif
