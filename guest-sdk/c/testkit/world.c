// The requests and expectations of a test of several actors.
#include "kit.h"

WA_STRUCT(Request, (wa_text, verb, WA_AS("do")), (int, guest), (wa_text, type), (wa_text, actor), (wa_text, name),
          (wa_json, body, WA_OPTIONAL), (int64_t, ms), (wa_text, message_id));
WA_STRUCT(Problem, (wa_text, code), (wa_text, detail));
WA_STRUCT(Message, (wa_text, message_id), (wa_text, status), (wa_json, reply, WA_OPTIONAL),
          (Problem, error, WA_OPTIONAL));
WA_STRUCT(Event, (wa_text, name), (wa_json, data));
WA_LIST(Events, Event);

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

wa_json wa_world_do_(const char *verb, const char *actor, wa_text message_id) {
    return must(verb, (Request){.actor = wa_view(actor), .message_id = message_id});
}
