"""How an author declares an actor type."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Generic, Literal, TypeVar, overload

from wasmactor._decision import Decision, Directive

S = TypeVar("S")
Decider = TypeVar("Decider", bound=Callable[..., Decision])
Function = TypeVar("Function", bound=Callable[..., Any])
Noun = Literal["command", "event", "query", "upcaster", "migration"]


@dataclass(frozen=True)
class Declaration:
    """A handler as it was written. Its type hints are read later, when every name in them exists."""

    noun: Noun
    function: Callable[..., Any]
    name: str | None = None
    aliases: Sequence[str] = ()
    private: bool = False
    allow_unknown_fields: bool = False
    replies: Any = None
    was: Mapping[type, str] = field(default_factory=dict)


class Behaviour(Generic[S]):
    """One actor type. Mistakes in its handlers are reported, all together, by a build or by any test.

    Each actor starts from a deep copy of `initial`. `on_failure` and `retry_after` are the type's defaults for
    a tell that fails. Builds with the same `snapshot_version` and state type read each other's snapshots:
    change it whenever an applier changes what it computes. `indexes` are up to 16 fields of the state, by which
    actors can be listed and counted: paths in its JSON, such as "customer.id", which go through a list to each item.
    `keep_events` and `expire_after` are the type's defaults for how much history an actor keeps, which needs a
    `snapshot_version`, and for how long one that has stopped itself is kept.
    """

    def __init__(
        self,
        name: str,
        initial: S,
        *,
        on_failure: Directive | None = None,
        retry_after: Sequence[timedelta] | None = None,
        snapshot_version: str = "",
        indexes: Sequence[str] = (),
        keep_events: int | None = None,
        expire_after: timedelta | None = None,
    ) -> None:
        self.name = name
        self._initial = initial
        self._on_failure = on_failure
        self._retry_after = retry_after
        self._snapshot_version = snapshot_version
        self._indexes = indexes
        self._keep_events = keep_events
        self._expire_after = expire_after
        self._declarations: list[Declaration] = []

    def _declare(self, function: Any, noun: Noun, **options: Any) -> Any:
        def decorate(function: Function) -> Function:
            self._declarations.append(Declaration(noun, function, **options))
            return function

        return decorate if function is None else decorate(function)

    @overload
    def decide(self, function: Decider, /) -> Decider: ...
    @overload
    def decide(
        self,
        /,
        *,
        private: bool = ...,
        allow_unknown_fields: bool = ...,
        aliases: Sequence[str] = ...,
        replies: Any = ...,
    ) -> Callable[[Decider], Decider]: ...
    def decide(self, function: Any = None, /, **options: Any) -> Any:
        """Handle a command with `def f(state, command: C) -> Decision`, which may take a Context as well.

        It must not change the state. Only actors and timers may send a `private` command. `aliases` are other
        names for it. `replies` publishes the reply's type, and a reply of another then fails the turn.
        """
        _check_options(options, "private", "allow_unknown_fields", "aliases", "replies")
        return self._declare(function, "command", **options)

    @overload
    def apply(self, function: Function, /) -> Function: ...
    @overload
    def apply(self, /, *, aliases: Sequence[str]) -> Callable[[Function], Function]: ...
    def apply(self, function: Any = None, /, *, aliases: Sequence[str] = ()) -> Any:
        """Fold an event with `def f(state, event: E)`, which changes the state or returns the next one.

        It is all that a replay runs. `aliases` are names that the event was once stored under.
        """
        return self._declare(function, "event", aliases=aliases)

    @overload
    def query(self, function: Function, /) -> Function: ...
    @overload
    def query(self, /, *, name: str) -> Callable[[Function], Function]: ...
    def query(self, function: Any = None, /, *, name: str | None = None) -> Any:
        """Answer a read with `def name(state) -> R`, which may take a dataclass of arguments, and a Context."""
        return self._declare(function, "query", name=name)

    @overload
    def upcast(self, event: str, /) -> Callable[[Function], Function]: ...
    @overload
    def upcast(self, function: Function, /) -> Function: ...
    def upcast(self, event: Any, /) -> Any:
        """Read an event as an earlier version stored it, with `def f(old: PaidV1) -> Paid`.

        `event` is the name that it was stored under, by default its class's. The function returns a current event,
        or a list of any number, which their appliers then fold. A stored event goes to the first of the current
        event and these, in order, whose fields it has exactly.
        """
        if isinstance(event, str):
            return self._declare(None, "upcaster", name=event)
        return self._declare(event, "upcaster")

    def migrate(self, version: str, /, *, was: Mapping[type, str] | None = None) -> Callable[[Function], Function]:
        """Read the snapshots of the build whose `snapshot_version` this was, with `def f(old: StateV1) -> State`.

        The old classes must have the fields that they had, in order and with the same hints. `was` gives the names
        that they had, such as {ItemV1: "Item"}, or "module:Item" if not beside the state. The state's own class
        needs none if it has kept its name, or passed it to the current one. `version` may also be the whole text
        from the earlier build's manifest, such as "1+py0a1b2c3d".
        """
        if callable(version):
            raise TypeError('name the snapshot_version that the earlier build had, as in migrate("1")')
        decorate: Callable[[Function], Function] = self._declare(None, "migration", name=version, was=was or {})
        return decorate


def _check_options(options: dict[str, Any], *known: str) -> None:
    for option in options:
        if option not in known:
            raise TypeError(f"there is no option {option!r}; use {', '.join(known)}")
