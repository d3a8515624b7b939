// The requests and expectations of a test of several actors.
#include "kit.h"

WA_NULLABLE(Seq, uint64_t);
WA_STRUCT(Request, (wa_text, verb, WA_AS("do")), (int, guest), (wa_text, type), (wa_text, actor), (wa_text, name),
          (wa_json, body, WA_OPTIONAL), (int64_t, ms), (wa_text, message_id), (wa_text, topic, WA_OPTIONAL),
          (int, status, WA_OPTIONAL), (wa_text, path, WA_OPTIONAL), (Seq, seq, WA_OPTIONAL));
WA_STRUCT(Imported, (wa_text, type), (wa_text, id));
WA_STRUCT(Problem, (wa_text, code), (wa_text, detail));
WA_STRUCT(Message, (wa_text, message_id), (wa_text, status), (wa_json, reply, WA_OPTIONAL),
          (Problem, error, WA_OPTIONAL));
WA_STRUCT(Event, (wa_text, name), (wa_json, data));
WA_LIST(Events, Event);
WA_STRUCT(Entry, (wa_text, key), (wa_json, data));
WA_LIST(Entries, Entry);
WA_STRUCT(Fetch, (wa_text, message_id), (wa_text, endpoint), (wa_text, method), (wa_text, path),
          (wa_json, body, WA_OPTIONAL));
WA_LIST(Fetches, Fetch);

static void read_answer(wa_json answer, const wa_type *type, void *into) {
    const char *problem = wa_decode(type, answer, into);
    if (problem) wa_test_fail("cannot read the world's answer %s: %s", answer.text.ptr, problem);
}

static wa_json must(const char *verb, Request request) {
    request.verb = wa_view(verb);
    wa_json answer;
    if (wa_world_request(WA_OF(Request, &request), &answer)) return answer;
    Problem problem;
    read_answer(answer, WA_TYPE(Problem), &problem);
    wa_test_fail("%s failed with %s: %s", verb, wa_cstr(problem.code), wa_cstr(problem.detail));
}

void wa_world_deploy_(wa_behaviour *behaviour, const char *type) {
    must("deploy", (Request){.guest = wa_world_guest(behaviour), .type = wa_view(type)});
}

void wa_world_set_(const char *type, wa_value settings) {
    must("set", (Request){.type = wa_view(type), .body = {wa_json_of(settings)}});
}

const char *wa_world_import_(const char *path) {
    Imported actor;
    read_answer(must("import", (Request){.path = wa_view(path)}), WA_TYPE(Imported), &actor);
    return wa_format("%s/%s", wa_cstr(actor.type), wa_cstr(actor.id)).ptr;
}

wa_json wa_world_state_at_(const char *actor, uint64_t seq) {
    return must("read", (Request){.actor = wa_view(actor), .seq = {true, seq}});
}

wa_sent wa_world_send_(const char *verb, const char *actor, int64_t delay, wa_value command) {
    Request request = {.verb = wa_view(verb), .actor = wa_view(actor), .body = {wa_json_of(command)}, .ms = delay};
    request.name = wa_world_name(command, false);
    wa_json answer;
    if (wa_world_request(WA_OF(Request, &request), &answer)) {
        Message message;
        read_answer(answer, WA_TYPE(Message), &message);
        return (wa_sent){.message_id = message.message_id};
    }
    Problem problem;
    read_answer(answer, WA_TYPE(Problem), &problem);
    return (wa_sent){.refusal = problem.code};
}

static Message fate_of(wa_sent sent) {
    Message message = {.status = wa_view("refused"), .error.code = sent.refusal};
    if (!sent.refusal.len)
        read_answer(must("message", (Request){.message_id = sent.message_id}), WA_TYPE(Message), &message);
    return message;
}

static void check_fate(const Message *message, bool as_wanted, const char *wanted) {
    if (!as_wanted) wa_test_fail("the message is %s\nwanted: %s", wa_json_of(WA_OF(Message, message)).ptr, wanted);
}

void wa_world_replied_(wa_sent sent, wa_value reply) {
    Message message = fate_of(sent);
    check_fate(&message, wa_is(message.status, "done"), "a reply");
    wa_check_same_("the reply", wa_json_value((wa_json){wa_canonical(message.reply.text)}), reply);
}

void wa_world_rejected_(wa_sent sent, const char *code) {
    Message message = fate_of(sent);
    check_fate(&message, !wa_is(message.status, "queued") && wa_is(message.error.code, code), code);
}

void wa_world_pending_(wa_sent sent) {
    Message message = fate_of(sent);
    check_fate(&message, wa_is(message.status, "queued") || wa_is(message.status, "scheduled"), "pending");
}

int64_t wa_world_pass_(const char *verb, int64_t duration) {
    int64_t now;
    read_answer(must(verb, (Request){.ms = duration}), WA_TYPE(int64_t), &now);
    return now;
}

void wa_world_read_(const char *actor, const char *query, wa_value arguments, wa_value want) {
    wa_json got =
        must("read", (Request){.actor = wa_view(actor), .name = wa_view(query), .body = {wa_json_of(arguments)}});
    wa_check_same_(*query ? wa_format("query %s", query).ptr : "the state", wa_json_value(got), want);
}

void wa_world_events_are_(const char *actor, const wa_value *events) {
    Events stored;
    read_answer(must("events", (Request){.actor = wa_view(actor)}), WA_TYPE(Events), &stored);
    wa_texts got = {0};
    wa_texts want = {0};
    for (size_t i = 0; i < stored.len; i++)
        wa_push(&got, wa_describe_message(stored.at[i].name, stored.at[i].data.text));
    for (; events->type || events->name.ptr; events++) {
        wa_push(&want, wa_describe_message(wa_world_name(*events, true), wa_json_of(*events)));
    }
    wa_check_same_lines("the events", got, want);
}

wa_json wa_world_topic_(const char *topic) { return must("published", (Request){.topic = wa_view(topic)}); }

void wa_world_published_(const char *topic, const char *key, const wa_value *values) {
    Entries entries;
    read_answer(wa_world_topic_(topic), WA_TYPE(Entries), &entries);
    wa_texts got = {0};
    wa_texts want = {0};
    for (size_t i = 0; i < entries.len; i++) {
        if (wa_is(entries.at[i].key, key)) wa_push(&got, wa_canonical(entries.at[i].data.text));
    }
    for (; values->type; values++) wa_push(&want, wa_canonical(wa_json_of(*values)));
    wa_check_same_lines("the published values", got, want);
}

static wa_json body_of(wa_value body) { return body.type ? (wa_json){wa_json_of(body)} : (wa_json){0}; }

static wa_text describe_fetch(Fetch fetch) {
    return wa_format("%s %s %s %s", wa_cstr(fetch.endpoint), wa_cstr(fetch.method), wa_cstr(fetch.path),
                     fetch.body.text.len ? wa_canonical(fetch.body.text).ptr : "with no body");
}

wa_text wa_world_fetching_(const char *endpoint, wa_request request) {
    wa_text want =
        describe_fetch((Fetch){.endpoint = wa_view(endpoint), request.method, request.path, body_of(request.body)});
    Fetches waiting;
    read_answer(must("fetches", (Request){0}), WA_TYPE(Fetches), &waiting);
    wa_texts got = {0};
    for (size_t i = 0; i < waiting.len; i++) {
        wa_push(&got, describe_fetch(waiting.at[i]));
        if (wa_equal(got.at[i], want)) return waiting.at[i].message_id;
    }
    wa_test_fail("no such fetch is waiting\n   got: %s\nwanted: %s", wa_joined(got), want.ptr);
}

void wa_world_respond_(wa_text message_id, int status, wa_value body) {
    must("respond", (Request){.message_id = message_id, .status = status, .body = body_of(body)});
}

wa_json wa_world_do_(const char *verb, const char *actor, wa_text message_id) {
    return must(verb, (Request){.actor = wa_view(actor), .message_id = message_id});
}
