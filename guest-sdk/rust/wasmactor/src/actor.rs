use crate::evolve::{Migration, Upcaster};
use crate::message::{Variants, write_data};
use crate::read::{self, Mode};
use crate::shape::Shape;
use crate::{Context, Data, Decision, Error, data};

/// The state of an actor type, with its behaviour. [`#[actor]`](macro@crate::actor) implements it.
#[diagnostic::on_unimplemented(note = "put #[actor(\"name\")] on the impl block that has `decide`")]
pub trait Actor: Data + Default {
    /// The enum that `decide` takes.
    type Command: Variants;
    /// The enum that `apply` takes.
    type Event: Variants;
    /// The type name that the module declares.
    const NAME: &'static str;

    #[doc(hidden)]
    const ON_FAILURE: Option<Directive> = None;
    #[doc(hidden)]
    const RETRY_AFTER: Option<&'static [&'static str]> = None;
    #[doc(hidden)]
    const INDEXES: &'static [&'static str] = &[];
    #[doc(hidden)]
    const KEEP_EVENTS: Option<u32> = None;
    #[doc(hidden)]
    const EXPIRE_AFTER: Option<&'static str> = None;
    #[doc(hidden)]
    const SNAPSHOT_VERSION: Option<&'static str> = None;
    #[doc(hidden)]
    const DECIDE_SOURCE: &'static str;
    #[doc(hidden)]
    const APPLY_SOURCE: &'static str = "";

    #[doc(hidden)]
    fn decide(&self, context: &Context<'_>, command: Self::Command) -> Decision<Self>;
    #[doc(hidden)]
    fn apply(&mut self, event: Self::Event);
    #[doc(hidden)]
    fn queries() -> Vec<Query<Self>>;
    #[doc(hidden)]
    fn upcasters() -> Vec<Upcaster<Self::Event>> {
        Vec::new()
    }
    #[doc(hidden)]
    fn migrations() -> Vec<Migration<Self>> {
        Vec::new()
    }
}

/// What happens to an actor whose message has failed.
#[data]
#[derive(Copy, Eq)]
pub enum Directive {
    /// Try the message again.
    Restart = 1,
    /// Make it a dead letter, and go on.
    Resume,
    /// Stop, keeping the mail.
    Stop,
    /// Stop, and let the parent choose.
    Escalate,
}

/// The events of a behaviour that has no `apply`.
#[data]
pub enum NoEvent {}

/// The arguments of a query that takes none.
#[data]
pub struct NoArguments {}

/// The outer error is about the arguments, and the inner one about the result.
type Answerer<A> =
    dyn Fn(&A, &Context<'_>, &[u8], &mut Vec<u8>) -> Result<Result<(), Error>, Error>;

/// A query with its types erased.
pub struct Query<A> {
    pub(crate) name: &'static str,
    pub(crate) source: &'static str,
    pub(crate) arguments: Shape,
    pub(crate) result: Shape,
    pub(crate) answer: Box<Answerer<A>>,
}

impl<A: 'static> Query<A> {
    /// Wraps a method marked `#[query]`.
    pub fn new<I: Data, R: Data>(
        name: &'static str,
        source: &'static str,
        method: fn(&A, &Context<'_>, I) -> R,
    ) -> Self {
        let answer: Box<Answerer<A>> = Box::new(move |state, context, arguments, out| {
            Ok(write_data(
                &method(state, context, read::value(arguments, Mode::Strict)?),
                out,
            ))
        });
        Self {
            name,
            source,
            arguments: I::shape(),
            result: R::shape(),
            answer,
        }
    }
}
