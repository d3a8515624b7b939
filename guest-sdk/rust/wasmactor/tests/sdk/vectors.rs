//! Holds the SDK's frames to the ABI's own.

use std::time::Duration;

use serde_json::Value;
use wasmactor::testing::Guest;
use wasmactor::{
    Answer, ChildFailed, Context, Decision, Directive, Ended, Json, Request, accept, actor, data,
    emit, json, named, now, reject, reply, stash,
};

use crate::frames::{self, DECIDE, LOAD, loaded, op};

#[data]
enum Command {
    Make {
        vector: String,
    },
    Pay {
        n: Option<i64>,
    },
    Tick,
    Scored {
        tag: i64,
        #[data(callback)]
        answer: Answer<Json>,
    },
    Gone(#[data(callback)] Ended),
    Hurt(#[data(callback)] ChildFailed),
}

#[data]
enum Event {
    Paid { n: i64 },
    Thanked,
}

#[data]
#[derive(Default)]
struct Mirror {
    paid: i64,
}

#[actor("mirror")]
impl Mirror {
    /// Replies with the context, spelled as in the vectors.
    fn decide(&self, context: &Context, command: Command) -> Decision<Self> {
        let notice = match command {
            Command::Make { vector } => return make(&vector),
            Command::Pay { .. } | Command::Tick => Value::Null,
            Command::Scored { answer, .. } => {
                json!({"kind": 1, "reply": answer.reply.unwrap().as_str()})
            }
            Command::Gone(_) => json!({"kind": 2}),
            Command::Hurt(ChildFailed { failure, .. }) => {
                json!({"kind": 3, "code": failure.code, "detail": failure.detail})
            }
        };
        let address = |a: wasmactor::Address| json!({"type": a.type_name(), "id": a.id()});
        let mut seen = json!({
            "self": address(context.address()), "seq": context.seq(), "message_id": context.message_id(),
            "sender": context.sender().map(address), "parent": context.parent().map(address),
            "waiting": context.waiting(), "attempt": context.attempt(), "notice": notice,
        });
        seen.as_object_mut()
            .unwrap()
            .retain(|_, value| ![json!(null), json!(0), json!(false)].contains(value));
        reply((now().unix_millis(), seen))
    }

    fn apply(&mut self, event: Event) {
        if let Event::Paid { n } = event {
            self.paid += n;
        }
    }

    #[query]
    fn status(&self, context: &Context) -> u64 {
        context.seq()
    }
}

fn make(vector: &str) -> Decision<Mirror> {
    let (to, ms) = ("stock/é/1", Duration::from_millis);
    let scored = |answer| Command::Scored { tag: 1, answer };
    match vector {
        "ok" => accept(),
        "reply and two events" => emit(Event::Paid { n: 1 })
            .emit(Event::Thanked)
            .reply(json!({"status": "paid"})),
        "rejected" => reject("no", "never"),
        "stashed" => stash(ms(60_000)),
        "tell" => accept().tell_after(to, ms(5), named("reserve", json!({}))),
        "ask" => accept().ask_within(to, ms(1000), named("score", json!({})), scored),
        "repeating timer" => accept().start_repeating_timer("t", ms(0), ms(1 << 32), Command::Tick),
        "cron timer" => accept().start_cron_timer("t", "0 9 * * *", "Asia/Tokyo", Command::Tick),
        "cancel timer" => accept().cancel_timer("t"),
        "defer reply" => accept().defer_reply(ms(1000)),
        "deferred reply" => accept().reply_to("m1", true),
        "deferred rejection" => accept().reject_to("m1", "no", "never"),
        "spawn" => accept().spawn_supervised(to, Command::Hurt),
        "direct" => accept().direct(to, Directive::Resume),
        "watch" => accept().watch(to, Command::Gone),
        "unwatch" => accept().unwatch(to),
        "stop" => accept().stop(),
        "publish" => accept().publish("news", "é/1", json!({"n": 1})),
        "delayed publish" => accept().publish_after("news", "", ms(5), json!({"n": 1})),
        "fetch" => {
            let request = Request::post("/charges?x=1", json!({"n": 1}));
            accept().fetch_within("bank", ms(1000), request, scored)
        }
        "fetch with no body" => accept().fetch("bank", Request::get("/rates"), scored),
        "invalid" | "panicked" => panic!("oops"),
        other => reject("untested_vector", other),
    }
}

fn vectors(group: &str) -> Vec<Value> {
    let all: Value =
        serde_json::from_str(include_str!("../../../../../abi/testdata/vectors.json")).unwrap();
    all[group].as_array().unwrap().clone()
}

fn bytes(hex: &str) -> Vec<u8> {
    (0..hex.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
        .collect()
}

#[test]
fn results_are_written_as_the_vectors_are() {
    for vector in vectors("results") {
        let name = vector["name"].as_str().unwrap();
        // A Duration cannot be negative, and the host takes -1 as 0.
        let want = bytes(
            &vector["hex"]
                .as_str()
                .unwrap()
                .replace("ffffffffffffffff", "0000000000000000"),
        );
        let command = if name == "invalid" { "unknown" } else { "make" };
        let got = loaded::<Mirror>().run(&op(
            DECIDE,
            command,
            json!({"vector": name}).to_string().as_bytes(),
        ));
        if let "invalid" | "panicked" = name {
            // The SDK chooses these words.
            assert_eq!(
                (got[0], frames::data(&got).unwrap_err().len()),
                (want[0], got.len() - 9),
                "{name}"
            );
        } else {
            assert_eq!(got, want, "{name}");
        }
    }
}

#[test]
fn operations_are_read_as_the_vectors_mean_them() {
    let mut guest = Guest::new::<Mirror>();
    for handle in [0_u32, 258] {
        let mut load = op(LOAD, "", &[]);
        load[5..9].copy_from_slice(&handle.to_le_bytes());
        guest.run(&load);
    }
    for vector in vectors("ops") {
        let (name, value) = (vector["name"].as_str().unwrap(), &vector["value"]);
        let got = frames::data(&guest.run(&bytes(vector["hex"].as_str().unwrap())));
        let json = || serde_json::from_slice::<Value>(got.as_ref().unwrap()).unwrap();
        match name {
            "describe" => assert_eq!(json()["type"], "mirror"),
            "load a snapshot" => assert!(got.unwrap_err().contains("snapshot")),
            "query" => assert_eq!(json(), 2),
            "state" => assert_eq!(json(), json!({"paid": 1})),
            "snapshot" => assert!(!got.unwrap().is_empty()),
            _ if value["kind"] == DECIDE => {
                assert_eq!(json(), json!([value["time"], value["context"]]), "{name}")
            }
            _ => assert_eq!(got, Ok(vec![]), "{name}"),
        }
    }
}
