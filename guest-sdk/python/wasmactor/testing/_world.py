"""Several actors, and time, under the host's own rules."""

import os
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from wasmactor._behaviour import Behaviour
from wasmactor._context import EPOCH
from wasmactor._decision import millis
from wasmactor._definition import Definition
from wasmactor._json import JSON
from wasmactor._message import dump, encode
from wasmactor.testing._compare import canonical, same, same_json, same_state, show_message
from wasmactor.testing._pipe import Pipe, RefusedError

__tracebackhide__ = True

_REFUSED = ("refused", "rejected", "dead")


class Sent:
    """What has become of a command so far: it follows the command as the world goes on."""

    def __init__(self, pipe: Pipe, do: str, to: str, command: object, **fields: object) -> None:
        name, body = encode(command)
        self._pipe, self._command, self._expected = pipe, f"{to} {name} {body}", False
        self._refusal: dict[str, Any] | None = None
        try:
            self._id = pipe.request(do, actor=to, name=name, body=JSON(body), **fields).decode()["message_id"]
        except RefusedError as refused:
            self._refusal = refused.problem

    def _look(self) -> dict[str, JSON]:
        if self._refusal is not None:
            return {"status": JSON.of("refused"), "error": JSON.of(self._refusal)}
        return self._pipe.request("message", message_id=self._id).decode(dict[str, JSON])

    def _expect(self, want: str, *statuses: str) -> dict[str, JSON]:
        message = self._look()
        if (status := message["status"].decode()) not in statuses:
            why = message.get("error") or message.get("reply") or message.get("waiting")
            raise AssertionError(f"{self._command} is {status}{f': {why.text}' if why else ''}\nwant {want}")
        return message

    def replied(self, want: object) -> Self:
        """Expect the command to have been accepted, with this reply."""
        same_json(f"reply to {self._command}", self._expect("a reply", "done").get("reply", JSON("{}")).text, want)
        return self

    def rejected(self, code: str) -> Self:
        """Expect the command to have ended with this code: the behaviour's, or the host's, such as "panic"."""
        self._expected = True
        error = self._expect(f"it rejected with {code}", *_REFUSED)["error"].decode()
        same(f"rejection of {self._command} ({error['detail']})", error["code"], code)
        return self

    def pending(self) -> Self:
        """Expect no outcome yet: the command is queued, delayed or stashed, or its reply is deferred."""
        self._expect("no outcome yet", "queued", "scheduled")
        return self


class World:
    """One host, and a clock that starts at 2030-01-01 00:00 UTC and moves only when told to.

    Each call returns when the actors have come to rest. Use it in a with statement, at whose end the test fails
    if a command was refused and the test never said `rejected`. It runs `wasmactord world`, which it finds as
    $WASMACTORD or on PATH.
    """

    def __init__(self, *behaviours: Behaviour[Any]) -> None:
        self._pipe = Pipe()
        self._sent: list[Sent] = []
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        try:
            for behaviour in behaviours:
                self.deploy(behaviour)
        except BaseException:
            self._pipe.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            for sent in self._sent:
                if failure is None and not sent._expected:
                    sent._expect("it accepted, or expected with rejected", "done", "queued", "scheduled", "cancelled")
        finally:
            self._pipe.close()

    def _do(self, do: str, **fields: object) -> Self:
        self._pipe.request(do, **fields)
        return self

    def deploy(self, behaviour: Behaviour[Any], *, as_type: str = "") -> Self:
        """Add a type, or replace its code."""
        self._pipe.definitions.append(Definition(behaviour))
        return self._do("deploy", guest=len(self._pipe.definitions) - 1, type=as_type or behaviour.name)

    def set(self, type_name: str, **settings: object) -> Self:
        """Change a type's settings as an operator would, as in `set("order", on_failure="stop")`."""
        return self._do("set", type=type_name, body=settings)

    def ask(self, to: str, command: object, *, key: str = "") -> Sent:
        """Send a command from a caller outside, who waits for the reply. `key` is an idempotency key."""
        self._sent.append(Sent(self._pipe, "ask", to, command, key=key))
        return self._sent[-1]

    def tell(self, to: str, command: object, *, after: timedelta | None = None, key: str = "") -> Sent:
        """Send a command from a caller outside, who does not wait."""
        self._sent.append(Sent(self._pipe, "tell", to, command, key=key, ms=millis(after)))
        return self._sent[-1]

    def advance(self, duration: timedelta) -> Self:
        """Let time pass. Timers, time-outs and retries happen on the way, each at its own time."""
        return self._pass("advance", duration)

    def restart(self, *, after: timedelta | None = None) -> Self:
        """Crash the host, so that every state is rebuilt from what was stored."""
        return self._pass("restart", after)

    def _pass(self, do: str, duration: timedelta | None) -> Self:
        self.now = EPOCH + timedelta(milliseconds=self._pipe.request(do, ms=millis(duration)).decode(int))
        return self

    def resume(self, actor: str) -> Self:
        """Let a stopped or retrying actor try its mail again, now."""
        return self._do("resume", actor=actor)

    def skip(self, actor: str) -> Self:
        """Make an actor's first message a dead letter, and let the actor go on."""
        return self._do("skip", actor=actor)

    def redrive(self, letter: dict[str, Any]) -> Self:
        """Queue one of `dead_letters` again."""
        return self._do("redrive", message_id=letter["message_id"])

    def import_history(self, path: str | os.PathLike[str]) -> str:
        """Load a file of `wasmactord export`, whose type must be deployed, and return the actor's address.

        The file may hold a snapshot, which is a pickle and can run code: import only files that you trust.
        """
        return "{type}/{id}".format_map(self._pipe.request("import", path=os.path.abspath(path)).decode())

    def state(self, actor: str, want: object, *, seq: int | None = None) -> Self:
        """Expect an actor's state as callers see it: now, or after its first `seq` events."""
        when = "" if seq is None else f" at seq {seq}"
        same_state(f"state of {actor}{when}", self.read_state(actor, seq=seq).text, want)
        return self

    def query(self, actor: str, name: str, want: object, *, arguments: object = None) -> Self:
        """Expect the result of a query."""
        got = self._pipe.request("read", actor=actor, name=name, body={} if arguments is None else arguments)
        same_json(f"result of query {name} of {actor}", got.text, want)
        return self

    def events(self, actor: str, *events: object) -> Self:
        """Expect an actor's whole history."""
        stored = self._pipe.request("events", actor=actor).decode(list[dict[str, JSON]])
        got = [f"{event['name'].decode()} {canonical(event['data'].text)}" for event in stored]
        same(f"events of {actor}", got, [show_message(event) for event in events])
        return self

    def published(self, topic: str, *want: tuple[str, object]) -> Self:
        """Expect all that a topic holds, oldest first, as pairs of a key and a value. No key is an empty one."""
        entries = self._pipe.request("published", topic=topic).decode(list[dict[str, JSON]])
        got = [(entry["key"].decode(), canonical(entry["data"].text)) for entry in entries]
        same(f"values of topic {topic}", got, [(key, canonical(dump(value))) for key, value in want])
        return self

    def fetches(self) -> list[dict[str, Any]]:
        """Return the requests that wait for `respond`, oldest first: their "endpoint", "method", "path" and "body".

        A world opens no connection, and needs no endpoint set up.
        """
        return self._pipe.request("fetches").decode(list[dict[str, Any]])

    def respond(self, fetch: dict[str, Any], status: int, body: object = None) -> Self:
        """Answer one of `fetches`. After 408, 429 or 5xx it waits again, once the time of its next try has come."""
        content = {} if body is None else {"body": body}
        return self._do("respond", message_id=fetch["message_id"], status=status, **content)

    def read_state(self, actor: str, *, seq: int | None = None) -> JSON:
        """Return an actor's state, now or after its first `seq` events, for a test that wants only part of it."""
        return self._pipe.request("read", actor=actor, **({} if seq is None else {"seq": seq}))

    def mailbox(self, actor: str) -> dict[str, Any]:
        """Return what an actor waits for, as the HTTP API shows it."""
        return self._pipe.request("mailbox", actor=actor).decode(dict[str, Any])

    def timers(self, actor: str) -> list[dict[str, Any]]:
        """Return an actor's pending timers, as the HTTP API shows them."""
        return self._pipe.request("timers", actor=actor).decode(list[dict[str, Any]])

    def dead_letters(self) -> list[dict[str, Any]]:
        """Return them all, oldest first, as the HTTP API shows them."""
        return self._pipe.request("dead_letters").decode(list[dict[str, Any]])
