use wasmactor::testing::given;
use wasmactor::{Directive, Message, accept, json};

use super::*;

/// A command as it is on the wire, which is what every SDK's probe must match.
fn raw(name: &'static str, body: &str) -> impl Message + use<> {
    named(name, body.parse::<Json>().unwrap())
}

#[test]
fn values_come_back_unchanged() {
    for text in [
        "null",
        "18446744073709551616",
        "1.0",
        r#""\u00e9 \n""#,
        r#"{"b":[],"a":{}}"#,
    ] {
        let (value, body): (Json, _) = (text.parse().unwrap(), format!(r#"{{"value": {text} }}"#));
        given::<Probe>([])
            .when(raw("echo", &body))
            .then(reply(&value))
            .when(raw("append", &body))
            .state(Probe {
                log: vec![value],
                held: vec![],
            })
            .query("count", Count { count: 1 });
    }
}

#[test]
fn a_crash_names_its_file() {
    let flaky = raw("crash_until", r#"{"attempt":2,"value":1}"#);
    let mut probe = given::<Probe>([]);
    probe.when(Command::Crash).panicked("fail.rs:6");
    probe.attempt(1).when(&flaky).panicked("asked to crash");
    probe
        .attempt(2)
        .when(&flaky)
        .emitted([Event::Appended { value: Json::of(1) }]);
}

#[test]
fn calls_append_their_end() {
    given::<Probe>([])
        .when(raw(
            "call",
            r#"{"type":"x","id":"1","command":"go","body":{},"timeout_ms":1000}"#,
        ))
        .did(accept().ask_within("x/1", millis(1000), raw("go", "{}"), Command::Answered))
        .when_answered("x/1", Command::Answered, ())
        .when_ask_failed("x/1", Command::Answered, "timeout", "too slow")
        .state(json!({"log": [{"reply": null}, {"error": "timeout"}]}));
}

#[test]
fn publishing_stores_no_event() {
    given::<Probe>([])
        .when(raw("publish", r#"{"topic":"news","key":"k","value":1}"#))
        .then(reply(Count { count: 0 }).publish("news", "k", 1))
        .when(raw(
            "publish",
            r#"{"topic":"news","key":"","value":null,"after_ms":5}"#,
        ))
        .did(accept().publish_after("news", "", millis(5), ()));
}

#[test]
fn fetches_append_their_end() {
    given::<Probe>([])
        .when(raw(
            "fetch",
            r#"{"endpoint":"bank","method":"GET","path":"/rates"}"#,
        ))
        .did(accept().fetch("bank", Request::get("/rates"), Command::Answered))
        .when(raw(
            "fetch",
            r#"{"endpoint":"bank","method":"POST","path":"","body":null,"timeout_ms":5}"#,
        ))
        .did(accept().fetch_within("bank", millis(5), Request::post("", ()), Command::Answered))
        .when_fetched("bank", Command::Answered, 7)
        .when_fetch_failed("bank", Command::Answered, "http_402", "no funds")
        .state(json!({"log": [{"reply": 7}, {"error": "http_402"}]}));
}

#[test]
fn a_release_answers_every_hold() {
    given::<Probe>([])
        .when(Command::Hold)
        .when(Command::Hold)
        .when(raw("release", r#"{"value":7}"#))
        .then(
            emit(Event::Released)
                .reply_to("m1", 7)
                .reply_to("m2", 7)
                .reply(Count { count: 0 }),
        )
        .when(raw("stash_until", r#"{"count":1,"value":2}"#))
        .stashed(HOUR);
}

#[test]
fn children_are_of_the_type_deployed_as() {
    given::<Probe>([])
        .address("twin/a")
        .when(raw("spawn", r#"{"id":"kid"}"#))
        .did(accept().spawn_supervised("twin/kid", Command::ChildFailed))
        .when_child_failed("twin/kid", Command::ChildFailed, "panic", "")
        .when(raw("direct", r#"{"id":"kid","directive":"resume"}"#))
        .did(accept().direct("twin/kid", Directive::Resume))
        .when(raw("direct", r#"{"id":"kid","directive":"dance"}"#))
        .rejected("unknown_directive")
        .when_ended("x/1", Command::Ended)
        .state(json!({"log": [{"child_failed": "kid"}, {"ended": "1"}]}));
}
