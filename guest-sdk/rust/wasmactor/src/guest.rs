//! One instance of a behaviour: the states of some actors, under handles.

use crate::actor::Query;
use crate::callback::with_news;
use crate::draft::Refusal;
use crate::evolve::{self, Migration, Upcaster};
use crate::frame::{Op, Put, op, status};
use crate::message::{Variants, write_data};
use crate::operation::{self, HANDLER};
use crate::read::{self, Mode};
use crate::shape::Variant;
use crate::{Actor, Context, Error, manifest};

/// Bounds the table of states against a host's stray handle.
const MAX_HANDLES: usize = 1 << 22;

/// An [`Instance`] with its type erased.
pub trait Run {
    /// Replaces `out` with the operation's result frame.
    fn run(&mut self, op: &Op, out: &mut Vec<u8>);
}

pub struct Instance<A: Actor> {
    states: Vec<Option<Box<A>>>,
    commands: Vec<Variant>,
    events: Vec<Variant>,
    queries: Vec<Query<A>>,
    upcasters: Vec<Upcaster<A::Event>>,
    migrations: Vec<Migration<A>>,
}

impl<A: Actor> Run for Instance<A> {
    fn run(&mut self, op: &Op, out: &mut Vec<u8>) {
        operation::begin(op.time, op.seed);
        out.clear();
        let result = match op.kind {
            op::DECIDE => self.decide(op, out),
            _ => succeed(out, &mut |out| self.perform(op, out)),
        };
        if let Err(refusal) = result {
            out.clear();
            refusal.write(out);
        }
    }
}

impl<A: Actor> Instance<A> {
    pub fn new() -> Self {
        Self {
            states: Vec::new(),
            commands: A::Command::variants(),
            events: A::Event::variants(),
            queries: A::queries(),
            upcasters: A::upcasters(),
            migrations: A::migrations(),
        }
    }

    /// Appends the result's data.
    fn perform(&mut self, op: &Op, out: &mut Vec<u8>) -> Result<(), Refusal> {
        match op.kind {
            op::DESCRIBE => {
                out.extend_from_slice(manifest::of::<A>().map_err(Refusal::Mistake)?.as_bytes())
            }
            op::LOAD => self.load(op)?,
            op::APPLY => self.apply(op)?,
            op::QUERY => self.query(op, out)?,
            op::STATE => {
                write_data(self.state(op)?, out).map_err(|error| unwritable("the state", &error))?
            }
            op::SNAPSHOT => {
                evolve::save(self.state(op)?, out)
                    .map_err(|error| unwritable("a snapshot", &error))?;
            }
            op::DROP => drop(self.take_state(op)),
            kind => {
                return Err(Refusal::Invalid(format!(
                    "unknown operation {kind}; rebuild with a newer SDK"
                )));
            }
        }
        Ok(())
    }

    fn load(&mut self, op: &Op) -> Result<(), Refusal> {
        let handle = op.handle as usize;
        if handle >= MAX_HANDLES {
            return Err(Refusal::Invalid(format!(
                "handle {handle} is too large; reuse small ones"
            )));
        }
        let state = match (op.data, op.name) {
            ([], _) => Ok(A::default()),
            (snapshot, "") => evolve::restore(snapshot),
            (snapshot, version) => {
                let migration = (self.migrations.iter().find(|m| m.version == version)).ok_or_else(|| {
                    Refusal::Invalid(format!("no migration reads the snapshot version {version:?}; add a #[migrate] function"))
                })?;
                HANDLER.set(migration.source);
                (migration.convert)(snapshot)
            }
        };
        let state = state
            .map_err(|error| Refusal::Invalid(format!("cannot read the snapshot: {error}")))?;
        if handle >= self.states.len() {
            self.states.resize_with(handle + 1, || None);
        }
        self.states[handle] = Some(Box::new(state));
        Ok(())
    }

    fn apply(&mut self, op: &Op) -> Result<(), Refusal> {
        // Taken out, so that an applier that panics leaves no half-changed state behind.
        let mut state = self.take_state(op).ok_or_else(|| not_loaded(op))?;
        let event = if let Some(upcaster) = self.upcasters.iter().find(|u| u.op == op.name) {
            HANDLER.set(upcaster.source);
            (upcaster.convert)(op.data)
        } else {
            find("event", &self.events, op)?;
            read::variant(op.name, op.data, Mode::Lenient)
        };
        let event = event.map_err(|error| unreadable("event", op, &error))?;
        HANDLER.set(A::APPLY_SOURCE);
        state.apply(event);
        self.states[op.handle as usize] = Some(state);
        Ok(())
    }

    fn decide(&self, op: &Op, out: &mut Vec<u8>) -> Result<(), Refusal> {
        let state = self.state(op)?;
        let (variant, context) = admit(&self.commands, op)?;
        let command = with_news(context.news(), || {
            read::variant(op.name, op.data, manifest::mode(variant))
        })
        .map_err(|error| unreadable("command", op, &error))?;
        HANDLER.set(A::DECIDE_SOURCE);
        let mut draft = state.decide(&context, command).draft;
        if let Some(reply) = &variant.reply {
            draft.check_reply(reply.type_name);
        }
        draft.write(out);
        Ok(())
    }

    fn query(&self, op: &Op, out: &mut Vec<u8>) -> Result<(), Refusal> {
        let query = (self.queries.iter().find(|query| query.name == op.name)).ok_or_else(|| {
            unknown(
                "query",
                op,
                &mut self.queries.iter().map(|query| query.name),
            )
        })?;
        HANDLER.set(query.source);
        (query.answer)(self.state(op)?, &context(op)?, op.data, out)
            .map_err(|error| unreadable("query", op, &error))?
            .map_err(|error| unwritable(query.source, &error))
    }

    fn state(&self, op: &Op) -> Result<&A, Refusal> {
        self.states
            .get(op.handle as usize)
            .and_then(Option::as_deref)
            .ok_or_else(|| not_loaded(op))
    }

    fn take_state(&mut self, op: &Op) -> Option<Box<A>> {
        self.states.get_mut(op.handle as usize)?.take()
    }
}

/// Writes a successful result that has no effects.
fn succeed(
    out: &mut Vec<u8>,
    data: &mut dyn FnMut(&mut Vec<u8>) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    out.frame(status::OK, |out| out.sized(data).map(|()| _ = out.u32(0)))
}

fn admit<'a>(commands: &'a [Variant], op: &Op<'a>) -> Result<(&'a Variant, Context<'a>), Refusal> {
    let (variant, context) = (find("command", commands, op)?, context(op)?);
    if variant.notice != 0 && variant.notice != context.notice {
        return Err(Refusal::Invalid(format!(
            "command {:?} is a callback, so only the host can deliver it",
            op.name
        )));
    }
    Ok((variant, context))
}

fn context<'a>(op: &Op<'a>) -> Result<Context<'a>, Refusal> {
    Context::read(op.context).map_err(|error| unreadable("the context of", op, &error))
}

fn find<'a>(noun: &str, variants: &'a [Variant], op: &Op) -> Result<&'a Variant, Refusal> {
    (variants
        .iter()
        .find(|variant| variant.name == op.name || variant.aliases.contains(&op.name)))
    .ok_or_else(|| unknown(noun, op, &mut variants.iter().flat_map(Variant::names)))
}

fn unknown(noun: &str, op: &Op, known: &mut dyn Iterator<Item = &'static str>) -> Refusal {
    Refusal::Invalid(format!(
        "unknown {noun} {:?}; this behaviour has [{}]",
        op.name,
        known.collect::<Vec<_>>().join(" ")
    ))
}

fn unreadable(noun: &str, op: &Op, error: &Error) -> Refusal {
    Refusal::Invalid(format!("{noun} {:?}: {error}", op.name))
}

fn unwritable(what: &str, error: &Error) -> Refusal {
    Refusal::Mistake(format!("cannot encode {what}: {error}"))
}

fn not_loaded(op: &Op) -> Refusal {
    Refusal::Invalid(format!(
        "handle {} holds no state; load it first",
        op.handle
    ))
}
