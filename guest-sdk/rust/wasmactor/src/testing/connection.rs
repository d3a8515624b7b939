//! The pipes to `wasmactord world`.

use std::collections::BTreeMap;
use std::env;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::Serialize;

use super::{Guest, Problem};
use crate::{Json, Message};

#[derive(Serialize, Default)]
pub struct Request<'a> {
    #[serde(rename = "do")]
    pub verb: &'a str,
    pub guest: usize,
    #[serde(rename = "type")]
    pub type_name: &'a str,
    pub actor: String,
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Json>,
    pub ms: i64,
    pub message_id: &'a str,
    // These are left out when unused, since an older wasmactord refuses them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<&'a Path>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seq: Option<u64>,
}

impl<'a> Request<'a> {
    pub fn new(verb: &'a str) -> Self {
        Self {
            verb,
            ..Self::default()
        }
    }

    #[track_caller]
    pub fn about(verb: &'a str, actor: &crate::Address) -> Self {
        assert!(
            actor.is_valid(),
            r#""{actor}" is not an address; use "type/id", with an id of 1 to 512 bytes"#
        );
        Self {
            actor: actor.to_string(),
            ..Self::new(verb)
        }
    }

    #[track_caller]
    pub fn carrying(self, message: &'a dyn Message) -> Self {
        Self {
            name: message.name(),
            body: super::compare::body(message).parse().ok(),
            ..self
        }
    }
}

pub struct Connection {
    process: Child,
    output: BufReader<ChildStdout>,
    /// Makes an instance of each behaviour that was deployed.
    pub behaviours: Vec<fn() -> Guest>,
    instances: BTreeMap<String, Guest>,
}

const GONE: &str = "`wasmactord world` has ended; use a wasmactord that is as new as the SDK";

impl Connection {
    #[track_caller]
    pub fn open() -> Self {
        let program = env::var_os("WASMACTORD")
            .filter(|path| !path.is_empty())
            .unwrap_or_else(|| "wasmactord".into());
        match Command::new(&program)
            .arg("world")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
        {
            Ok(mut process) => {
                let output = BufReader::new(process.stdout.take().expect("it is piped"));
                Self {
                    process,
                    output,
                    behaviours: Vec::new(),
                    instances: BTreeMap::new(),
                }
            }
            Err(error) => panic!(
                "cannot start {program:?}: {error}; put wasmactord on PATH, or set WASMACTORD to its path"
            ),
        }
    }

    /// Runs the operations that the request causes, until the world answers it.
    #[track_caller]
    pub fn request(&mut self, request: &Request) -> Result<Json, Problem> {
        self.write_line(Json::of(request).as_str());
        loop {
            let mut line = String::new();
            self.output.read_line(&mut line).expect(GONE);
            let (word, rest) = line.trim_end().split_once(' ').expect(GONE);
            if word == "run" {
                let result = self
                    .run(rest)
                    .expect("the world sends `run GUEST INSTANCE HEX`");
                self.write_line(
                    &result
                        .iter()
                        .map(|byte| format!("{byte:02x}"))
                        .collect::<String>(),
                );
                continue;
            }
            let value: Json = rest.parse().expect("the world answers in JSON");
            return if word == "ok" {
                Ok(value)
            } else {
                Err(value.decode().expect("the world explains its errors"))
            };
        }
    }

    fn run(&mut self, line: &str) -> Option<Vec<u8>> {
        let [guest, instance, hex] = line.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let new_instance = self.behaviours.get(guest.parse::<usize>().ok()?)?;
        let frame: Option<Vec<_>> = (0..hex.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok())
            .collect();
        Some(
            self.instances
                .entry(instance.into())
                .or_insert_with(new_instance)
                .run(&frame?),
        )
    }

    fn write_line(&mut self, line: &str) {
        self.process
            .stdin
            .as_mut()
            .expect("it is piped")
            .write_all(format!("{line}\n").as_bytes())
            .expect(GONE);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
