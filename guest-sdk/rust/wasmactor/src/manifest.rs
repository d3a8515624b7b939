//! What a module says of itself.

use crate::json::quote;
use crate::message::Variants;
use crate::read::Mode;
use crate::shape::{Shape, Variant};
use crate::{Actor, Message, evolve, index, schema};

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
        format!(r#""schema":{}"#, schema::event(&event.body))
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
    manifest += &upcasters::<A>()?;
    manifest += &snapshot_versions::<A>()?;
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
    match A::KEEP_EVENTS {
        Some(0) => {
            return Err("keep_events must be positive; leave it out to keep every event".into());
        }
        Some(count) => defaults.push(format!(r#""keep_events":{count}"#)),
        None => {}
    }
    if let Some(wait) = A::EXPIRE_AFTER {
        defaults.push(format!(r#""expire_after":{}"#, quote(wait)));
    }
    if !defaults.is_empty() {
        manifest += &format!(r#","defaults":{{{}}}"#, defaults.join(","));
    }
    Ok(manifest + "}")
}

fn upcasters<A: Actor>() -> Result<String, String> {
    let (mut readers, mut entries) = (Vec::new(), Vec::new());
    for upcaster in A::upcasters() {
        let (stored, schema) = (upcaster.stored, schema::event(&upcaster.from));
        let is_current = (A::Event::variants().iter()).any(|event| {
            event.names().any(|name| name == stored) && schema::event(&event.body) == schema
        });
        let reader = (stored, schema);
        if is_current || readers.contains(&reader) {
            return Err(format!(
                "the host cannot tell the event of {} from another {stored:?}, which has the same JSON; rename a field or the event",
                upcaster.source
            ));
        }
        entries.push(format!(
            r#"{{"event":{},"as":{},"schema":{}}}"#,
            quote(stored),
            quote(upcaster.op),
            reader.1
        ));
        readers.push(reader);
    }
    Ok(if entries.is_empty() {
        String::new()
    } else {
        format!(r#","upcasters":[{}]"#, entries.join(","))
    })
}

fn snapshot_versions<A: Actor>() -> Result<String, String> {
    let own = A::SNAPSHOT_VERSION.map(|version| evolve::snapshot_version(version, &A::shape()));
    let (migrations, mut old) = (A::migrations(), Vec::new());
    for migration in &migrations {
        let version = migration.version.as_str();
        if own.as_deref() == Some(version) || old.contains(&version) {
            return Err(format!(
                "{} reads snapshots that this build already reads; remove it, or change the snapshot_version",
                migration.source
            ));
        }
        old.push(version);
    }
    let mut members = own.map_or(String::new(), |own| {
        format!(r#","snapshot_version":{}"#, quote(&own))
    });
    if !old.is_empty() {
        members += &format!(r#","snapshot_migrations":{}"#, array(&old));
    }
    Ok(members)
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
