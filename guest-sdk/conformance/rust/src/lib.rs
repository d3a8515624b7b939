//! The probe: a behaviour with a command for each thing that a guest can do,
//! right or wrong, so that one suite can check any SDK and the host.

mod fail;
mod messages;
#[cfg(test)]
mod tests;

use std::time::Duration;

use wasmactor::{
    Address, Context, Decision, Json, Request, Verdict, actor, data, emit, log, named, now, random,
    reject, reply, stash,
};

use messages::{Command, Count, Drawing, Event, Note, Outbound, Reminder};

#[data]
#[derive(Default)]
struct Probe {
    log: Vec<Json>,
    /// The messages that wait for a release.
    #[serde(skip)]
    held: Vec<String>,
}

const HOUR: Duration = Duration::from_secs(3600);

#[actor("probe")]
impl Probe {
    fn decide(&self, context: &Context, command: Command) -> Decision<Self> {
        let sibling = |id: &str| Address::new(context.address().type_name(), id);
        match command {
            Command::Append { value } => self.append(value),
            Command::Echo { value } => reply(value),
            Command::Reject => reject("probe_rejected", "the probe was asked to reject this"),
            Command::Log { text } => {
                log::info!("{text}");
                self.accept()
            }
            Command::Draw => self.grow(Event::Drawn),

            Command::Crash => fail::crash(),
            Command::CrashUntil { attempt, .. } if i64::from(context.attempt()) < attempt => {
                fail::crash()
            }
            Command::CrashUntil { value, .. } => self.append(value),
            Command::Spin => fail::spin(),
            Command::Hog => fail::hog(),
            Command::Recurse => reply(fail::recurse(0)),

            Command::Send { to } => to.into_iter().fold(self.accept(), |decision, m| {
                decision.tell_after(
                    Address::new(&m.r#type, &m.id),
                    millis(m.delay_ms),
                    named(m.command, m.body),
                )
            }),
            Command::Relay { hops: ..=0, .. } => self.accept(),
            Command::Relay { to, hops } => self.accept().tell(
                sibling(&to),
                Command::Relay {
                    to: context.address().id().into(),
                    hops: hops - 1,
                },
            ),
            Command::Call {
                r#type,
                id,
                command,
                body,
                timeout_ms,
            } => self.accept().ask_within(
                Address::new(&r#type, &id),
                millis(timeout_ms),
                named(command, body),
                Command::Answered,
            ),
            Command::Answered(answer) => self.note(
                answer
                    .reply
                    .map_or_else(|failure| Note::Error(failure.code), Note::Reply),
            ),
            Command::CheckBack(_) => reply(match self.log.last().map(Json::as_str) {
                Some(r#""commit""#) => Verdict::Commit,
                Some(r#""cancel""#) => Verdict::Cancel,
                _ => Verdict::Unknown,
            }),

            Command::Publish {
                topic,
                key,
                value,
                after_ms,
            } => self
                .accept()
                .publish_after(&topic, &key, millis(after_ms), value),
            Command::Fetch(call) => self.fetch(call),

            Command::Remind(reminder) => self.remind(reminder),
            Command::Forget { name } => self.accept().cancel_timer(&name),
            Command::StashUntil { count, value, .. } if self.count().count >= count => {
                self.append(value)
            }
            Command::StashUntil { expiry_ms, .. } => stash(if expiry_ms == 0 {
                HOUR
            } else {
                millis(expiry_ms)
            }),
            Command::Hold => emit(Event::Held {
                message_id: context.message_id().into(),
            })
            .defer_reply(Duration::ZERO),
            Command::Release { value } => self
                .held
                .iter()
                .fold(self.accept().emit(Event::Released), |decision, id| {
                    decision.reply_to(id, &value)
                }),

            Command::Spawn { id } => self
                .accept()
                .spawn_supervised(sibling(&id), Command::ChildFailed),
            Command::ChildFailed(news) => self.note(Note::ChildFailed(news.child.id().into())),
            Command::Direct { id, directive } => match Json::of(directive).decode() {
                Ok(directive) => self.accept().direct(sibling(&id), directive),
                Err(_) => reject(
                    "unknown_directive",
                    "the directive must be restart, resume, stop or escalate",
                ),
            },
            Command::Watch { r#type, id } => self
                .accept()
                .watch(Address::new(&r#type, &id), Command::Ended),
            Command::Unwatch { r#type, id } => self.accept().unwatch(Address::new(&r#type, &id)),
            Command::Ended(news) => self.note(Note::Ended(news.actor.id().into())),
            Command::Stop => self.accept().stop(),
        }
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Appended { value } => self.log.push(value),
            Event::Drawn => self.log.push(Json::of(Drawing {
                time_ms: now().unix_millis(),
                random: random(),
            })),
            Event::Held { message_id } => self.held.push(message_id),
            Event::Released => self.held.clear(),
        }
    }

    #[query]
    fn count(&self) -> Count {
        Count {
            count: self.log.len() as i64,
        }
    }

    /// Starts a decision that leaves the log as it is.
    fn accept(&self) -> Decision<Self> {
        reply(self.count())
    }

    /// Starts a decision that adds one entry to the log.
    fn grow(&self, event: Event) -> Decision<Self> {
        emit(event).reply(Count {
            count: self.count().count + 1,
        })
    }

    fn append(&self, value: Json) -> Decision<Self> {
        self.grow(Event::Appended { value })
    }

    fn note(&self, note: Note) -> Decision<Self> {
        self.append(Json::of(note))
    }

    fn fetch(&self, call: Outbound) -> Decision<Self> {
        let mut request = Request::new(&call.method, call.path);
        if let Some(body) = call.body {
            request = request.body(body);
        }
        let timeout = millis(call.timeout_ms);
        self.accept()
            .fetch_within(&call.endpoint, timeout, request, Command::Answered)
    }

    fn remind(
        &self,
        Reminder {
            name,
            after_ms,
            every_ms,
            cron,
            zone,
            value,
        }: Reminder,
    ) -> Decision<Self> {
        let command = Command::Append { value };
        if !cron.is_empty() {
            self.accept().start_cron_timer(&name, &cron, &zone, command)
        } else if every_ms != 0 {
            self.accept()
                .start_repeating_timer(&name, millis(after_ms), millis(every_ms), command)
        } else {
            self.accept().start_timer(&name, millis(after_ms), command)
        }
    }
}

/// A time in the past is no wait.
fn millis(count: i64) -> Duration {
    Duration::from_millis(count.try_into().unwrap_or(0))
}
