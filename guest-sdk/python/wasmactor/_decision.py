"""What a command causes."""

import enum
from datetime import timedelta
from typing import Any

from wasmactor._address import split
from wasmactor._callback import Answer, ChildFailed, Ended
from wasmactor._frames import (
    ANSWER,
    ASK,
    CANCEL_TIMER,
    CHILD_FAILED,
    DEFER_REPLY,
    DIRECT,
    EMIT,
    ENDED,
    FETCH,
    NO_NOTICE,
    PUBLISH,
    REJECTED,
    REPLY,
    SPAWN,
    START_TIMER,
    STASHED,
    STOP,
    TELL,
    UNWATCH,
    WATCH,
    frame,
    with_byte,
)
from wasmactor._message import Named, dump, encode

# What a step is. Its detail is the name of an event, the name and notice of a command for this actor,
# or the type and JSON of the reply.
PLAIN, EVENT, COMES_BACK, REPLIES, DEFERS, REFUSES = range(6)

# The step before, what this one is, its frame and its detail.
Step = tuple["Step | None", int, bytes, Any]


class Directive(enum.IntEnum):
    """What is done about a tell that fails."""

    RESTART = 1
    RESUME = 2
    STOP = 3
    ESCALATE = 4


def millis(duration: timedelta | None) -> int:
    """Round up, so that a short wait is neither early nor taken for the default."""
    if duration is None:
        return 0
    if not isinstance(duration, timedelta):
        raise TypeError(f"{duration!r} is not a duration; use a datetime.timedelta")
    if duration.days < 0:
        return 0
    return duration.days * 86_400_000 + duration.seconds * 1000 + (duration.microseconds + 999) // 1000


def _text(value: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected a string, found {type(value).__name__} {value!r:.60}")
    return value


def _code(code: str) -> str:
    if not _text(code):
        raise ValueError('a rejection has no code; give it one that callers can rely on, such as "not_paid"')
    return code


class Decision:
    """What a command causes. None of it has happened yet: it commits as one, in the order written.

    Each method encodes its arguments at once, returns a longer decision, and leaves this one as it was.
    """

    __slots__ = ("_last",)

    def __init__(self, last: Step | None = None, /) -> None:
        self._last = last

    def _with(self, effect: bytes, role: int = PLAIN, detail: object = None) -> "Decision":
        return Decision((self._last, role, effect, detail))

    def emit(self, event: object) -> "Decision":
        """Store an event, which needs an applier."""
        name, body = encode(event)
        return Decision((self._last, EVENT, frame(EMIT, name, body), name))

    def reply(self, value: object) -> "Decision":
        """Answer the caller, if one waits. Without this the answer is {}."""
        return Decision((self._last, REPLIES, b"", (type(value), dump(value))))

    def defer_reply(self, limit: timedelta | None = None) -> "Decision":
        """Keep the caller waiting until a later turn passes this `Context.message_id` to `reply_to` or `reject_to`.

        After the limit, 24 hours by default, the caller gets the error "no_reply".
        """
        return self._with(frame(DEFER_REPLY, millis(limit)), DEFERS)

    def reply_to(self, message_id: str, value: object) -> "Decision":
        """Answer a command whose reply was deferred."""
        return self._with(frame(REPLY, _text(message_id), dump(value), "", ""))

    def reject_to(self, message_id: str, code: str, message: str) -> "Decision":
        """Reject a command whose reply was deferred. The current command is still accepted."""
        return self._with(frame(REPLY, _text(message_id), "", _code(code), _text(message)))

    def tell(self, to: str, command: object, *, after: timedelta | None = None) -> "Decision":
        """Send a command and expect nothing back. If it is rejected it becomes a dead letter."""
        return self._with(frame(TELL, *split(to), *encode(command), millis(after)))

    def ask(
        self, to: str, command: object, then: Answer[Any] | Named, *, timeout: timedelta | None = None
    ) -> "Decision":
        """Send a command. Its reply, its rejection or a time-out, after 30 s by default, comes back as `then`."""
        name, body = encode(then)
        effect = frame(ASK, *split(to), *encode(command), millis(timeout), name, body)
        return self._with(effect, COMES_BACK, (name, ANSWER))

    def publish(self, topic: str, value: object, *, key: str = "", after: timedelta | None = None) -> "Decision":
        """Add a value to a topic. Values with the same key stay in order; with none, no order is promised."""
        return self._with(frame(PUBLISH, _text(topic), dump(value), _text(key), millis(after)))

    def fetch(
        self,
        endpoint: str,
        method: str,
        path: str,
        then: Answer[Any] | Named,
        *,
        body: object = None,
        timeout: timedelta | None = None,
    ) -> "Decision":
        """Call an endpoint that the operator has named. The response, or a time-out after 30 s, comes back as `then`.

        The path follows the endpoint's URL. It is empty, or starts with "/" or "?"; pass users' text through
        `urllib.parse.quote`. A body is sent as JSON. The host retries, always with the same idempotency key.
        """
        name, fields = encode(then)
        line, data = f"{_text(method)} {_text(path)}", "" if body is None else dump(body)
        effect = frame(FETCH, _text(endpoint), line, data, millis(timeout), name, fields)
        return self._with(effect, COMES_BACK, (name, ANSWER))

    def start_timer(
        self, name: str, after: timedelta, command: object, *, every: timedelta | None = None
    ) -> "Decision":
        """Send this actor a command after a delay, and then at each interval. It replaces any timer of that name."""
        interval = 0
        if every is not None and not (interval := millis(every)):
            raise ValueError(f"timer {name!r} would never repeat; give it a positive interval")
        own, body = encode(command)
        effect = frame(START_TIMER, _text(name), own, body, millis(after), interval, "", "")
        return Decision((self._last, COMES_BACK, effect, (own, NO_NOTICE)))

    def start_cron_timer(self, name: str, cron: str, command: object, *, zone: str = "") -> "Decision":
        """Start a timer that fires by a cron line, such as "0 9 * * 1-5", in an IANA time zone (UTC if empty)."""
        if not _text(cron):
            raise ValueError(f"timer {name!r} would never repeat; give it a cron line")
        own, body = encode(command)
        effect = frame(START_TIMER, _text(name), own, body, 0, 0, cron, _text(zone))
        return self._with(effect, COMES_BACK, (own, NO_NOTICE))

    def cancel_timer(self, name: str) -> "Decision":
        """Cancel a timer, even one that is already due."""
        return Decision((self._last, PLAIN, frame(CANCEL_TIMER, _text(name)), None))

    def spawn(self, child: str, first: object = None, *, on_failure: ChildFailed | Named | None = None) -> "Decision":
        """Make an actor this one's child, and tell it `first`. `on_failure` comes each time that it escalates."""
        if on_failure is None:
            decision = self._with(frame(SPAWN, *split(child), "", ""))
        else:
            name, body = encode(on_failure)
            decision = self._with(frame(SPAWN, *split(child), name, body), COMES_BACK, (name, CHILD_FAILED))
        return decision if first is None else decision.tell(child, first)

    def direct(self, child: str, directive: Directive) -> "Decision":
        """Tell a child that has escalated what to do."""
        return self._with(with_byte(frame(DIRECT, *split(child)), Directive(directive)))

    def watch(self, other: str, then: Ended | Named) -> "Decision":
        """Get `then`, once, when the other actor stops."""
        name, body = encode(then)
        return self._with(frame(WATCH, *split(other), name, body), COMES_BACK, (name, ENDED))

    def unwatch(self, other: str) -> "Decision":
        """Undo `watch`."""
        return self._with(frame(UNWATCH, *split(other)))

    def stop(self) -> "Decision":
        """End this actor after the turn: its timers are cancelled, its children stop and its watchers are told."""
        return self._with(frame(STOP))


_NOTHING = Decision()


def accept() -> Decision:
    """Start a decision that stores no event."""
    return _NOTHING


# Start a decision that stores an event, or that answers the caller.
emit = _NOTHING.emit
reply = _NOTHING.reply


def reject(code: str, message: str) -> Decision:
    """Refuse the command and change nothing. Programs rely on the code; people read the message."""
    return Decision((None, REFUSES, frame(REJECTED, _code(code), _text(message)), None))


def stash(expiry: timedelta) -> Decision:
    """Put the command aside until the actor's next event. After the expiry it is a dead letter."""
    if not millis(expiry):
        raise ValueError("a stash has no expiry; give it a positive one")
    return Decision((None, REFUSES, frame(STASHED, millis(expiry)), None))
