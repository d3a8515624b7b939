#include "probe.h"

#include <wasmactor_test.h>

#define JSON(...) WA_JSON(#__VA_ARGS__)
// A command as it is on the wire.
#define RAW(name, ...) wa_named(wa_str(name), JSON(__VA_ARGS__))

static wa_value append(const char *json) { return WA(Append, wa_raw(json)); }

WA_TEST(values_come_back_unchanged) {
    const char *values[] = {"null", "18446744073709551616", "1.0", "\"\\u00e9 \\u0000\"", "{\"b\":[],\"a\":{}}"};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        wa_given(probe);
        wa_when(WA(Echo, wa_raw(values[i])));
        wa_replied(WA_JSON(values[i]));
        wa_when(append(values[i]));
        wa_state_is(WA_JSON(wa_format("{\"log\":[%s]}", values[i]).ptr));
        wa_query_gives("count", wa_nothing, WA(Count, 1));
    }
}

WA_TEST(failing) {
    wa_given(probe);
    wa_when(WA(Reject));
    wa_rejected("probe_rejected");
    wa_when(WA(Crash));
    wa_panicked("crash (fail.c:");
    wa_next.attempt = 1;
    wa_when(WA(CrashUntil, 2, wa_raw("1")));
    wa_panicked("asked to crash");
    wa_next.attempt = 2;
    wa_when(WA(CrashUntil, 2, wa_raw("1")));
    wa_then(WA(Appended, wa_raw("1")));
    wa_when(WA(Log, wa_str("hello")));
    wa_logged("hello");
}

WA_TEST(sending) {
    wa_given(probe);
    wa_next.self = wa_actor("twin/a");
    wa_when(RAW("send", {"to" : [ {"type" : "x", "id" : "1", "command" : "go", "body" : {}, "delay_ms" : 5} ]}));
    wa_caused(wa_tell_after, wa_actor("x/1"), 5, RAW("go", {}));
    wa_when(WA(Relay, wa_str("b"), 1));
    wa_caused(wa_tell, wa_actor("twin/b"), WA(Relay, wa_str("a"), 0));
    wa_when(WA(Relay, wa_str("b"), 0));
    wa_nothing_else();
}

WA_TEST(calls_append_their_end) {
    wa_given(probe);
    wa_when(RAW("call", {"type" : "x", "id" : "1", "command" : "go", "body" : {}}));
    wa_caused(wa_ask, wa_actor("x/1"), RAW("go", {}), WA(Answered));
    wa_when_answered(wa_actor("x/1"), WA(Answered), JSON(null));
    wa_when_ask_failed(wa_actor("x/1"), WA(Answered), "timeout", "too slow");
    wa_state_is(JSON({"log" : [ {"reply" : null}, {"error" : "timeout"} ]}));
    wa_when(WA(Answered));
    wa_invalid("only the host");
}

WA_TEST(publishing) {
    wa_given(probe);
    wa_when(RAW("publish", {"topic" : "news", "key" : "k", "value" : 1}));
    wa_then();
    wa_caused(wa_publish, wa_str("news"), wa_str("k"), WA(int, 1));
    wa_when(RAW("publish", {"topic" : "news", "key" : "", "value" : null, "after_ms" : 5}));
    wa_caused(wa_publish_after, wa_str("news"), wa_str(""), 5, JSON(null));
}

WA_TEST(fetches_append_their_end) {
    wa_given(probe);
    wa_when(RAW("fetch", {"endpoint" : "bank", "method" : "GET", "path" : "/rates"}));
    wa_caused(wa_fetch, wa_str("bank"), wa_http("GET", wa_str("/rates"), wa_nothing), WA(Answered));
    wa_when(RAW("fetch", {"endpoint" : "bank", "method" : "POST", "path" : "", "body" : null, "timeout_ms" : 5}));
    wa_caused(wa_fetch_within, wa_str("bank"), 5, wa_http("POST", wa_str(""), JSON(null)), WA(Answered));
    wa_when_fetched("bank", WA(Answered), WA(int, 7));
    wa_when_fetch_failed("bank", WA(Answered), "http_402", "no funds");
    wa_state_is(JSON({"log" : [ {"reply" : 7}, {"error" : "http_402"} ]}));
}

WA_TEST(a_check_back_gets_the_verdict_that_the_log_ends_in) {
    wa_given(probe, WA(Appended, wa_raw("\"commit\"")));
    wa_when(WA(WaCheckBack));
    wa_replied(JSON({"decision" : "commit"}));
    wa_when(append("1"));
    wa_when(WA(WaCheckBack));
    wa_replied(JSON({"decision" : "unknown"}));
}

WA_TEST(waiting) {
    wa_given(probe);
    wa_when(WA(Hold));
    wa_deferred(0);
    wa_when(WA(StashUntil, .count = 1));
    wa_stashed(WA_HOUR);
    wa_when(WA(Release, wa_raw("7")));
    wa_caused(wa_reply_to, wa_str("m1"), WA(int, 7));
    wa_when(WA(Release, wa_raw("8")));
    wa_nothing_else();
}

WA_TEST(supervising) {
    wa_given(probe);
    wa_when(WA(Spawn, wa_str("kid")));
    wa_caused(wa_spawn, wa_actor("probe/kid"), WA(ChildFailed));
    wa_when_child_failed(wa_actor("probe/kid"), WA(ChildFailed), "panic", "");
    wa_when(WA(Direct, wa_str("kid"), wa_str("resume")));
    wa_caused(wa_direct, wa_actor("probe/kid"), WA_RESUME);
    wa_when_ended(wa_actor("x/1"), WA(Ended));
    wa_when(WA(Stop));
    wa_caused(wa_stop);
    wa_state_is(JSON({"log" : [ {"child_failed" : "kid"}, {"ended" : "1"} ]}));
}

WA_TEST(a_held_caller_is_answered_after_a_restart) {
    wa_world_deploy_as(probe, "gate");
    wa_sent waiting = wa_world_ask("gate/1", WA(Hold));
    wa_world_restart_after(0);
    wa_world_pending(waiting);
    wa_world_tell_after("gate/1", WA_SECOND, WA(Release, wa_raw("7")));
    wa_world_advance(WA_SECOND);
    wa_world_replied(waiting, WA(int, 7));
    wa_world_rejected(wa_world_ask("gate/1", RAW("append", {})), "invalid_body");
}

WA_TEST(a_world_keeps_what_is_published) {
    wa_world_deploy(probe);
    wa_world_ask("probe/1", WA(Publish, wa_str("news"), wa_str("k"), wa_raw("1"), .after_ms = WA_SECOND));
    wa_world_ask("probe/1", WA(Publish, wa_str("news"), wa_str("k"), wa_raw("2")));
    wa_world_published("news", "k", WA(int, 2));
    wa_world_advance(WA_SECOND);
    wa_world_published("news", "k", WA(int, 2), WA(int, 1));
    wa_world_published("news", "other");
    wa_check_same(wa_json_value(wa_world_topic("quiet")), JSON([]));
}

WA_TEST(a_fetch_waits_for_the_test_to_respond) {
    wa_world_deploy(probe);
    wa_world_ask("probe/1", WA(Fetch, wa_str("bank"), wa_str("GET"), wa_str("/rates")));
    wa_world_ask("probe/1", WA(Fetch, wa_str("bank"), wa_str("POST"), wa_str("/charges"), wa_raw("5")));
    wa_text charge = wa_world_fetching("bank", wa_http("POST", wa_str("/charges"), WA(int, 5)));
    wa_world_respond(charge, 402, wa_nothing);
    wa_world_respond(wa_world_fetching("bank", wa_http("GET", wa_str("/rates"), wa_nothing)), 200, WA(int, 7));
    wa_world_state_is("probe/1", JSON({"log" : [ {"error" : "http_402"}, {"reply" : 7} ]}));
    wa_check_same(wa_json_value(wa_world_fetches()), JSON([]));
}

WA_STRUCT(Mailbox, (wa_text, status));

WA_TEST(an_operator_can_skip_and_redrive_a_failed_tell) {
    wa_world_deploy(probe);
    wa_world_set("probe", JSON({"on_failure" : "stop"}));
    wa_sent failed = wa_world_tell("probe/1", WA(Crash));
    wa_world_tell("probe/1", append("1"));
    wa_world_resume("probe/1");
    wa_world_pending(failed);
    wa_world_skip("probe/1");
    wa_world_rejected(failed, "panic");
    wa_world_state_is("probe/1", JSON({"log" : [1]}));
    wa_world_redrive(failed.message_id);
    Mailbox mailbox;
    wa_check(!WA_DECODE(Mailbox, wa_world_mailbox("probe/1"), &mailbox) && wa_is(mailbox.status, "stopped"));
}
