"""Given, when, then, for one actor."""

import struct
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from wasmactor import _frames, _snapshot
from wasmactor._address import split
from wasmactor._behaviour import Behaviour
from wasmactor._context import ENVELOPE_LAYOUT, EPOCH, Envelope
from wasmactor._decision import EVENT, REFUSES, REPLIES, Decision, millis
from wasmactor._definition import Definition
from wasmactor._frames import HEADER, unpack
from wasmactor._guest import Guest
from wasmactor._message import dump, encode
from wasmactor.testing import _native
from wasmactor.testing._compare import canonical, contents, same, same_json, same_state, show_effect, show_message
from wasmactor.testing._readers import operation_for

__tracebackhide__ = True

# Two copies of the actor get the same events. Only the second is ever restored
# from a snapshot, so they differ once a snapshot loses something.
_LIVE, _RESTORED = range(2)


def given(behaviour: Behaviour[Any], *events: object) -> "Scenario":
    """Start an actor that has stored these events. An old one is of an upcaster's class, or a `Named`.

    Until changed, its id is "test", it is 2030-01-01 00:00 UTC, and commands come from a caller outside who waits
    for the reply, with the message ids "m1", "m2" and so on. Unasked, the test also fails if a decider or query
    changes the state, if the state does not survive a snapshot, or if it goes on after a refusal that it has not
    expected.
    """
    return _after(_Actor(behaviour), events)


def given_state(behaviour: Behaviour[Any], version: str, old: object, *events: object) -> "Scenario":
    """Start an actor as `given` does, but from an old state's snapshot, which the migration from `version` reads."""
    actor = _Actor(behaviour)
    actor.migrate(version, old)
    return _after(actor, events)


def _after(actor: "_Actor", events: tuple[object, ...]) -> "Scenario":
    for event in events:
        actor.apply(*operation_for(actor.guest.definition, event))
    return Scenario(actor)


def _pack(envelope: Envelope) -> bytes:
    return b"".join(
        _frames.frame(0, field)[HEADER.size :] if isinstance(field, str | bytes) else struct.pack("<" + letter, field)
        for letter, field in zip(ENVELOPE_LAYOUT, envelope, strict=True)
    )


def _fetcher(endpoint: str) -> str:
    """Return whom the host names as the sender of a response."""
    return f"endpoint:{endpoint}/test"


def _verdict(result: bytes) -> str:
    if result[0] == _frames.OK:
        return "was accepted"
    if result[0] == _frames.STASHED:
        return f"was stashed for {unpack('q', result, HEADER.size)[0]} ms"
    if result[0] == _frames.REJECTED:
        return "was rejected with {}: {}".format(*unpack("tt", result, HEADER.size))
    return f"{'is invalid' if result[0] == _frames.INVALID else 'panicked'}: {unpack('t', result, HEADER.size)[0]}"


class _Actor:
    def __init__(self, behaviour: Behaviour[Any]) -> None:
        self.logs: list[str] = []
        self.guest = Guest(Definition(behaviour), self._log)
        self.envelope = Envelope(self_type=behaviour.name, self_id="test", waiting=True)
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.seed = self.commands = 0
        self.unexpected = ""
        self.must("the definition", _frames.DESCRIBE)
        for handle in (_LIVE, _RESTORED):
            self.must("the initial state", _frames.LOAD, handle)
        self._check_snapshots("at the start")

    def _log(self, _level: int, line: str) -> None:
        self.logs.append(line)
        print(line)

    def do(self, kind: int, handle: int, name: str, data: bytes, envelope: Envelope) -> bytes:
        if self.unexpected:
            raise AssertionError(f"{self.unexpected}\nif that is meant, expect it before going on")
        time = (self.now - EPOCH) // timedelta(milliseconds=1)
        return _native.run(self.guest, (kind, handle, time, self.seed, name, data, _pack(envelope)))

    def must(self, what: str, kind: int, handle: int = _LIVE, name: str = "", data: bytes = b"") -> bytes:
        result = self.do(kind, handle, name, data, self.envelope)
        if result[0] != _frames.OK:
            raise AssertionError(f"{what} {_verdict(result)}")
        found: bytes = unpack("b", result, HEADER.size)[0]
        return found

    def migrate(self, version: str, old: object) -> None:
        migrations = self.guest.definition.migrations
        texts = [text for text, m in migrations.items() if m.version == version and isinstance(old, m.old_type)]
        if not texts:
            raise AssertionError(f"no migration from {version!r} takes a {type(old).__name__}; add one with migrate")
        for handle in (_LIVE, _RESTORED):
            self.must(f"the migration from {version}", _frames.LOAD, handle, texts[0], _snapshot.save(old))
        self._check_snapshots(f"after the migration from {version}")

    def apply(self, name: str, body: str) -> None:
        for handle in (_LIVE, _RESTORED):
            self.must(f"event {name}", _frames.APPLY, handle, name, body.encode())
        self.envelope = self.envelope._replace(seq=self.envelope.seq + 1)
        self._check_snapshots(f"after event {name}")

    def _check_snapshots(self, when: str) -> None:
        what, states = f"a snapshot {when}", self.guest.states
        self.must(what, _frames.LOAD, _RESTORED, data=self.must(what, _frames.SNAPSHOT, _RESTORED))
        self.must(f"the state {when}", _frames.STATE)
        self._contents = contents(states[_LIVE])
        if self._contents != contents(states[_RESTORED]):
            raise AssertionError(
                f"{when}, the state differs from that of a copy restored from snapshots:\n"
                f"    live: {states[_LIVE]!r}\nrestored: {states[_RESTORED]!r}\n"
                "an applier must depend on nothing but its arguments; put a time or an id in the event"
            )

    def check_unchanged(self, what: str) -> None:
        states = self.guest.states
        if self._contents != contents(states[_LIVE]):
            raise AssertionError(
                f"{what} changed the state, which only an applier may do; emit an event instead\n"
                f"before: {states[_RESTORED]!r}\n after: {states[_LIVE]!r}"
            )


class Scenario:
    """One actor, and the context of the commands that it gets next. `given` makes one."""

    def __init__(self, actor: _Actor) -> None:
        self._actor = actor

    def context(
        self,
        *,
        address: str | None = None,
        sender: str | None = None,
        parent: str | None = None,
        now: datetime | None = None,
        seed: int | None = None,
        attempt: int | None = None,
        waiting: bool | None = None,
    ) -> Self:
        """Change what the next commands see. A sender of "" is a caller outside. The seed goes up with each."""
        actor = self._actor
        changes: dict[str, Any] = {"attempt": attempt, "waiting": waiting}
        for role, given_address in {"self": address, "sender": sender, "parent": parent}.items():
            if given_address is not None:
                changes[f"{role}_type"], changes[f"{role}_id"] = split(given_address) if given_address else ("", "")
        actor.envelope = actor.envelope._replace(**{k: v for k, v in changes.items() if v is not None})
        actor.now = now or actor.now
        actor.seed = actor.seed if seed is None else seed
        return self

    def when(self, command: object) -> "Outcome":
        """Decide a command, and apply its events."""
        return Outcome(self._actor, command, self._actor.envelope)

    def when_answered(self, sender: str, then: object, reply: object) -> "Outcome":
        """Deliver an ask's callback with the other actor's reply."""
        return self._notify(sender, then, notice=_frames.ANSWER, reply=dump(reply).encode())

    def when_ask_failed(self, sender: str, then: object, code: str, detail: str = "") -> "Outcome":
        """Deliver an ask's callback with a rejection code, or one such as "timeout"."""
        return self._notify(sender, then, notice=_frames.ANSWER, code=code, detail=detail)

    def when_fetched(self, endpoint: str, then: object, body: object) -> "Outcome":
        """Deliver a fetch's callback with the body of a 2xx response."""
        return self.when_answered(_fetcher(endpoint), then, body)

    def when_fetch_failed(self, endpoint: str, then: object, code: str, detail: str = "") -> "Outcome":
        """Deliver a fetch's callback with a code such as "http_404" or "timeout"."""
        return self.when_ask_failed(_fetcher(endpoint), then, code, detail)

    def when_ended(self, watched: str, then: object) -> "Outcome":
        """Deliver a watch's callback."""
        return self._notify(watched, then, notice=_frames.ENDED)

    def when_child_failed(self, child: str, then: object, code: str, detail: str = "") -> "Outcome":
        """Deliver a spawn's callback."""
        return self._notify(child, then, notice=_frames.CHILD_FAILED, code=code, detail=detail)

    def _notify(self, about: str, then: object, **news: Any) -> "Outcome":
        news["sender_type"], news["sender_id"] = split(about)
        return Outcome(self._actor, then, self._actor.envelope._replace(waiting=False, **news))

    def state(self, want: object) -> Self:
        """Expect the state as callers see it, which leaves out fields that start with an underscore."""
        same_state("state", self._actor.must("the state", _frames.STATE).decode(), want)
        return self

    def query(self, name: str, want: object, *, arguments: object = None) -> Self:
        """Expect the result of a query."""
        what, data = f"query {name}", b"" if arguments is None else dump(arguments).encode()
        got = self._actor.must(what, _frames.QUERY, _LIVE, name, data)
        self._actor.check_unchanged(what)
        same_json(f"result of {what}", got.decode(), want)
        return self


class Outcome(Scenario):
    """What a command caused. The scenario goes on from it."""

    def __init__(self, actor: _Actor, command: object, envelope: Envelope) -> None:
        super().__init__(actor)
        name, body = encode(command)
        actor.commands += 1
        self._command = f"{name} {body}"
        actor.logs = []
        envelope = envelope._replace(message_id=f"m{actor.commands}")
        self._result = result = actor.do(_frames.DECIDE, _LIVE, name, body.encode(), envelope)
        self._logs = list(actor.logs)
        actor.seed += 1
        actor.check_unchanged(f"command {name}")

        self._events: list[str] = []
        self._effects: list[str] = []
        if result[0] != _frames.OK:
            actor.unexpected = f"{self._command} {_verdict(result)}"
            return
        reply, count = unpack("bI", result, HEADER.size)
        self._reply: str = reply.decode()
        at = HEADER.size + struct.calcsize("<II") + len(reply)
        for _ in range(count):
            kind, size = HEADER.unpack_from(result, at)
            effect, at = result[at : at + HEADER.size + size], at + HEADER.size + size
            if kind == _frames.EMIT:
                event, data = unpack("tt", effect, HEADER.size)
                self._events.append(f"{event} {canonical(data)}")
                actor.apply(event, data)
            else:
                self._effects.append(show_effect(effect))

    def _expect(self, status: int, layout: str, want: str) -> Any:
        if self._result[0] != status:
            raise AssertionError(f"{self._command} {_verdict(self._result)}\nwant it {want}")
        if status != _frames.OK:
            self._actor.unexpected = ""
        return unpack(layout, self._result, HEADER.size)[0]

    def then(self, *events: object) -> Self:
        """Expect the command to be accepted, with exactly these events."""
        self._expect(_frames.OK, "b", "accepted")
        same(f"events of {self._command}", self._events, [show_message(event) for event in events])
        return self

    def replied(self, want: object) -> Self:
        """Expect the command to be accepted, with this reply."""
        self._expect(_frames.OK, "b", "accepted")
        same_json(f"reply to {self._command}", self._reply, want)
        return self

    def caused(self, effects: Decision) -> Self:
        """Expect exactly these effects besides the events and the reply, as in `accept().cancel_timer("unpaid")`."""
        self._expect(_frames.OK, "b", "accepted")
        want: list[str] = []
        step = effects._last
        while step is not None:
            step, role, effect, _ = step
            if role in (EVENT, REPLIES, REFUSES):
                raise TypeError("caused takes only effects; use then, replied, rejected or stashed for the rest")
            want.insert(0, show_effect(effect))
        same(f"effects of {self._command}", self._effects, want)
        return self

    def rejected(self, code: str) -> Self:
        """Expect a rejection with this code."""
        same(f"rejection of {self._command}", self._expect(_frames.REJECTED, "t", f"rejected with {code}"), code)
        return self

    def stashed(self, expiry: timedelta) -> Self:
        """Expect the command to be stashed, with this expiry."""
        same(f"expiry of {self._command}, in ms", self._expect(_frames.STASHED, "q", "stashed"), millis(expiry))
        return self

    def invalid(self, mentioning: str = "") -> Self:
        """Expect the command to be unknown, or not to fit its type."""
        return self._mentions("detail", self._expect(_frames.INVALID, "t", "invalid"), mentioning)

    def panicked(self, mentioning: str = "") -> Self:
        """Expect the decider to raise an exception, or to return what cannot be carried out."""
        return self._mentions("detail", self._expect(_frames.PANICKED, "t", "to panic"), mentioning)

    def logged(self, mentioning: str) -> Self:
        """Expect the decider to have written this to `Context.log`."""
        return self._mentions("log", "\n".join(self._logs), mentioning)

    def _mentions(self, what: str, text: str, part: str) -> Self:
        if part not in text:
            raise AssertionError(f"the {what} of {self._command} does not mention {part!r}:\n{text}")
        return self
