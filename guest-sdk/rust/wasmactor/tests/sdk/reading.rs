//! How bodies are read.

use std::collections::BTreeMap;

use wasmactor::testing::{Scenario, given};
use wasmactor::{Answer, Decision, Json, Message, Timestamp, actor, data, json, named, reply};

#[data]
#[derive(Default)]
struct Line {
    #[serde(alias = "product")]
    sku: String,
    qty: u8,
    note: Option<String>,
}

#[data]
#[derive(Default)]
enum Size {
    #[default]
    Small,
    Exactly(u32),
}

fn seven() -> i64 {
    7
}

#[data]
#[derive(Default)]
struct Everything {
    lines: Vec<Line>,
    first: Line,
    size: Size,
    pair: (bool, f64),
    at: Timestamp,
    by_number: BTreeMap<i64, String>,
    any: Json,
    #[serde(default = "seven")]
    lucky: i64,
}

#[data]
enum Command {
    Signed(i64),
    Unsigned(u64),
    #[serde(alias = "old_strict")]
    Strict {
        lines: Vec<Line>,
    },
    #[data(allow_unknown_fields)]
    Open {
        lines: Vec<Line>,
    },
    Nothing,
    Answered {
        step: String,
        #[data(callback)]
        answer: Answer<Line>,
    },
}

#[data]
enum Event {
    #[serde(alias = "was_set")]
    Set(Everything),
}

#[actor("reader")]
impl Everything {
    fn decide(&self, command: Command) -> Decision<Self> {
        match command {
            Command::Signed(n) => reply(n),
            Command::Unsigned(n) => reply(n),
            Command::Strict { lines } | Command::Open { lines } => reply(lines.len()),
            Command::Nothing => reply(()),
            Command::Answered { step, answer } => reply((
                step,
                answer.from,
                answer.reply.map_or_else(|f| f.code, |line| line.sku),
            )),
        }
    }

    fn apply(&mut self, Event::Set(state): Event) {
        *self = state;
    }
}

fn reader() -> Scenario<Everything> {
    given([])
}

fn raw(name: &'static str, body: &str) -> impl Message + use<> {
    named(name, body.parse::<Json>().unwrap())
}

#[test]
fn any_spelling_of_an_integer_is_exact() {
    for (text, want) in [
        ("1.0", 1),
        ("1e2", 100),
        ("-0.0e9", 0),
        ("1200E-2", 12),
        ("0.001e3", 1),
        ("-9.223372036854775808e18", i64::MIN),
        ("9007199254740993.0", (1 << 53) + 1),
    ] {
        reader().when(raw("signed", text)).replied(want);
    }
    reader()
        .when(raw("unsigned", "18446744073709551615"))
        .replied(u64::MAX);
    for text in [
        "1.5",
        "1e-1",
        "9223372036854775808",
        "1e19",
        "1e999",
        "\"1\"",
        "null",
    ] {
        reader().when(raw("signed", text)).invalid("signed");
    }
    reader().when(raw("unsigned", "-1")).invalid("-1");
}

#[test]
fn a_misfit_names_its_field() {
    reader()
        .when(raw(
            "strict",
            r#"{"lines":[{"sku":"a","qty":1},{"sku":"b","qty":256}]}"#,
        ))
        .invalid("lines.1.qty");
    reader()
        .when(raw("strict", r#"{"lines":[{"sku":"a"}]}"#))
        .invalid("lines.0: missing field `qty`");
    reader()
        .when(raw("dance", "{}"))
        .invalid("[signed unsigned strict old_strict");
}

#[test]
fn unknown_fields_are_refused_unless_allowed() {
    let body = r#"{"lines":[{"product":"a","qty":1,"colour":[{}]}]}"#;
    reader()
        .when(raw("old_strict", body))
        .invalid("colour")
        .when(raw("open", body))
        .replied(1);
    reader()
        .when(raw("nothing", r#"{"extra":1}"#))
        .invalid("extra");
}

#[test]
fn an_old_event_is_read_with_zeros_and_defaults() {
    let line = |sku: &str, qty| Line {
        sku: sku.into(),
        qty,
        note: None,
    };
    reader()
        .and_stored(raw(
            "was_set",
            r#"{"gone":1,"by_number":null,"lines":[{"product":"a"},{"product":"b","qty":2}]}"#,
        ))
        .state(Everything {
            lines: vec![line("a", 0), line("b", 2)],
            lucky: 7,
            ..Everything::default()
        });
}

#[test]
#[should_panic(expected = "lines: want an array, got a string")]
fn an_event_of_another_type_is_not_guessed_at() {
    reader().and_stored(raw("set", r#"{"lines":"a"}"#));
}

#[test]
fn a_callback_has_its_own_fields_and_the_hosts() {
    let then = |answer| Command::Answered {
        step: "one".into(),
        answer,
    };
    reader()
        .when_answered("x/1", then, json!({"sku": "tea"}))
        .replied(["one", "x/1", "tea"])
        .when_answered("x/1", then, 7)
        .replied(["one", "x/1", "invalid_reply"])
        .when(raw("answered", r#"{"step":"forged"}"#))
        .invalid("only the host");
}

#[test]
fn times_are_rfc_3339() {
    let time: Timestamp = "2028-02-29T23:59:59.5009-01:30".parse().unwrap();
    assert_eq!(
        (time.to_string().as_str(), time.unix_millis()),
        ("2028-03-01T01:29:59.500Z", 1_835_486_999_500)
    );
    for bad in [
        "",
        "2030-02-29T00:00:00Z",
        "2030-13-01T00:00:00Z",
        "2030-01-01T24:00:00Z",
        "2030-01-01T00:00:00",
        "2030-01-01T00:00:00.Z",
        "2030-01-01T00:00:0é",
    ] {
        assert!(bad.parse::<Timestamp>().is_err(), "{bad}");
    }
}

#[test]
fn raw_json_loses_only_white_space() {
    let json: Json = " { \"a b\\\\\" : [ 1e400 , \"\\\" \\u0000\" ] }\n"
        .parse()
        .unwrap();
    assert_eq!(json.as_str(), r#"{"a b\\":[1e400,"\" \u0000"]}"#);
    assert!("1 2".parse::<Json>().is_err());
}
