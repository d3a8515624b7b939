//! Puts values into one form, so that those which mean the same are the same text.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::json::quote;
use crate::{Json, Message};

/// Sorts keys and respells strings. Numbers keep their digits.
pub fn canonical(json: &str) -> String {
    let respelled = match json.trim_start().bytes().next() {
        None => Ok("{}".into()),
        Some(b'{') => serde_json::from_str(json).map(|members: BTreeMap<String, &RawValue>| {
            format!(
                "{{{}}}",
                join(members.iter().map(|(key, value)| format!(
                    "{}:{}",
                    quote(key),
                    canonical(value.get())
                )))
            )
        }),
        Some(b'[') => serde_json::from_str(json).map(|items: Vec<&RawValue>| {
            format!("[{}]", join(items.iter().map(|item| canonical(item.get()))))
        }),
        _ => serde_json::from_str(json).map(|text: String| quote(&text)),
    };
    respelled.unwrap_or_else(|_| json.trim().into())
}

fn join(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(",")
}

#[track_caller]
pub fn body(message: &dyn Message) -> String {
    let mut body = Vec::new();
    if let Err(error) = message.write_body(&mut body) {
        panic!("cannot encode the test's {}: {error}", message.name());
    }
    String::from_utf8_lossy(&body).into()
}

#[track_caller]
pub fn message(message: &dyn Message) -> String {
    format!("{} {}", message.name(), canonical(&body(message)))
}

#[track_caller]
pub fn same_json(what: impl Display, got: &str, want: impl Serialize) {
    same(what, &canonical(got), &canonical(Json::of(want).as_str()));
}

#[track_caller]
pub fn same(what: impl Display, got: &str, want: &str) {
    assert!(got == want, "wrong {what}\n got: {got}\nwant: {want}");
}

pub fn list(items: &[String]) -> String {
    format!("[{}]", items.join(", "))
}
