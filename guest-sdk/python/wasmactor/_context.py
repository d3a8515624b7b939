"""What a handler may know besides the state and the command."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cached_property
from random import Random
from typing import NamedTuple

from wasmactor._address import Address
from wasmactor._frames import unpack

# Takes a level, from 0 for debug to 3 for error, and a line.
LogSink = Callable[[int, str], None]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Logger:
    """Writes to the host's log, with the actor's name. A message is formatted with %, as in `logging`."""

    def __init__(self, sink: LogSink) -> None:
        self._sink = sink

    def _write(self, level: int, message: object, args: tuple[object, ...]) -> None:
        self._sink(level, str(message) % args if args else str(message))

    def debug(self, message: object, *args: object) -> None:
        self._write(0, message, args)

    def info(self, message: object, *args: object) -> None:
        self._write(1, message, args)

    def warning(self, message: object, *args: object) -> None:
        self._write(2, message, args)

    def error(self, message: object, *args: object) -> None:
        self._write(3, message, args)


class Envelope(NamedTuple):
    """An operation's context, as the ABI has it."""

    self_type: str = ""
    self_id: str = ""
    seq: int = 0
    message_id: str = ""
    sender_type: str = ""
    sender_id: str = ""
    parent_type: str = ""
    parent_id: str = ""
    waiting: bool = False
    attempt: int = 0
    notice: int = 0
    code: str = ""
    detail: str = ""
    reply: bytes = b""


ENVELOPE_LAYOUT = "ttQttttt?IBttb"


def _address(type_name: str, actor_id: str) -> Address:
    return Address(f"{type_name}/{actor_id}" if type_name else "")


class Context:
    """The circumstances of a turn. A decider or a query gets it by having a parameter of this type, last."""

    def __init__(self, encoded: bytes, time: int, seed: int, sink: LogSink) -> None:
        self._encoded, self._time, self._seed, self._sink = encoded, time, seed, sink

    @cached_property
    def _envelope(self) -> Envelope:
        return Envelope(*unpack(ENVELOPE_LAYOUT, self._encoded)) if self._encoded else Envelope()

    @property
    def self(self) -> Address:
        """This actor. Its type is the name deployed under."""
        return _address(self._envelope.self_type, self._envelope.self_id)

    @property
    def sender(self) -> Address:
        """The actor that sent the command, or "" for a caller outside."""
        return _address(self._envelope.sender_type, self._envelope.sender_id)

    @property
    def parent(self) -> Address:
        """The actor that spawned this one, or ""."""
        return _address(self._envelope.parent_type, self._envelope.parent_id)

    @property
    def message_id(self) -> str:
        """The command's id, the same on every attempt. Store it in an event to answer a deferred reply later."""
        return self._envelope.message_id

    @property
    def seq(self) -> int:
        """How many events the actor has stored."""
        return self._envelope.seq

    @property
    def attempt(self) -> int:
        """How often this command has failed before."""
        return self._envelope.attempt

    @property
    def waiting(self) -> bool:
        """Whether a caller waits for the reply."""
        return self._envelope.waiting

    @property
    def now(self) -> datetime:
        """The time that the host stamped on this turn, in UTC, to the millisecond."""
        return EPOCH + timedelta(milliseconds=self._time)

    @cached_property
    def random(self) -> Random:
        """A generator seeded for this turn. It is not for secrets."""
        return Random(self._seed)

    @property
    def log(self) -> Logger:
        """The host's log."""
        return Logger(self._sink)


def module_seed(seed: int) -> int:
    """Return the seed of the `random` module's own functions, whose numbers are not those of `Context.random`."""
    return seed + 2**64
