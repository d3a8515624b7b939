//! What a module says of itself.

use crate::json::quote;
use crate::message::Variants;
use crate::read::Mode;
use crate::shape::{Shape, Variant};
use crate::{Actor, Message, index, schema};

pub fn of<A: Actor>() -> Result<String, String> {
    let commands = table("command", A::Command::variants(), |command| {
        let mut entry = format!(
            r#""schema":{}"#,
            schema::input(&command.body, mode(command))
        );
        if let Some(reply) = &command.reply {
            entry += &format!(r#","reply":{}"#, schema::output(&reply.shape));
        }
        if command.private || command.notice != 0 {
            entry += r#","private":true"#;
        }
        entry
    })?;
    let events = table("event", A::Event::variants(), |event| {
        format!(r#""schema":{}"#, schema::output(&event.body))
    })?;
    let queries: Vec<_> = A::queries()
        .iter()
        .map(|q| query(q.name, &q.arguments, &q.result))
        .collect();

    let mut manifest = format!(
        r#"{{"type":{},"commands":{{{commands}}},"events":{{{events}}},"queries":{{{}}},"state":{}"#,
        quote(A::NAME),
        queries.join(","),
        schema::output(&A::shape()),
    );
    if let Some(version) = A::SNAPSHOT_VERSION {
        // With the layout in it, forgetting to change the version costs only a replay.
        let version = format!("{version}+rust{:016x}", A::shape().fingerprint());
        manifest += &format!(r#","snapshot_version":{}"#, quote(&version));
    }
    let mut defaults = Vec::new();
    if let Some(directive) = A::ON_FAILURE {
        defaults.push(format!(r#""on_failure":{}"#, quote(directive.name())));
    }
    if let Some(waits) = A::RETRY_AFTER {
        defaults.push(format!(r#""retry_after":{}"#, array(waits)));
    }
    if !A::INDEXES.is_empty() {
        for path in A::INDEXES {
            index::check(&A::shape(), path)?;
        }
        defaults.push(format!(r#""indexes":{}"#, array(A::INDEXES)));
    }
    if !defaults.is_empty() {
        manifest += &format!(r#","defaults":{{{}}}"#, defaults.join(","));
    }
    Ok(manifest + "}")
}

/// How a command's body is read.
pub fn mode(command: &Variant) -> Mode {
    match command {
        // The body was written by this actor, perhaps by an earlier build.
        Variant { notice: 1.., .. } => Mode::Lenient,
        Variant {
            allow_unknown_fields: true,
            ..
        } => Mode::Open,
        _ => Mode::Strict,
    }
}

fn array(texts: &[&str]) -> String {
    let quoted: Vec<_> = texts.iter().map(|text| quote(text)).collect();
    format!("[{}]", quoted.join(","))
}

fn table(
    noun: &str,
    variants: Vec<Variant>,
    entry: fn(&Variant) -> String,
) -> Result<String, String> {
    let (mut names, mut entries) = (Vec::new(), Vec::new());
    for variant in &variants {
        if noun == "event" && variant.notice != 0 {
            return Err(format!(
                "event {:?} has a callback field, which is never stored; copy out what you need",
                variant.name
            ));
        }
        for name in variant.names() {
            if names.contains(&name) {
                return Err(format!(
                    "two {noun}s are named {name:?}; remove or rename one"
                ));
            }
            names.push(name);
            entries.push(format!("{}:{{{}}}", quote(name), entry(variant)));
        }
    }
    Ok(entries.join(","))
}

fn query(name: &str, arguments: &Shape, result: &Shape) -> String {
    format!(
        r#"{}:{{"schema":{},"reply":{}}}"#,
        quote(name),
        schema::input(arguments, Mode::Strict),
        schema::output(result)
    )
}
