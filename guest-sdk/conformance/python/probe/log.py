"""The state, and the commands that touch nothing else."""

import random
import time
from dataclasses import dataclass, field
from datetime import timedelta

from wasmactor import JSON, Address, Behaviour, Context, Decision, emit, reject, reply


@dataclass
class Count:
    count: int


@dataclass
class Append:
    value: JSON


@dataclass
class Appended:
    value: JSON


@dataclass
class Probe:
    log: list[JSON] = field(default_factory=list)
    # The messages that wait for a release.
    _held: list[str] = field(default_factory=list)

    def accept(self) -> Decision:
        return reply(Count(len(self.log)))

    def record(self, entry: object) -> Decision:
        return emit(Appended(JSON.of(entry))).reply(Count(len(self.log) + 1))


probe = Behaviour("probe", Probe())


@probe.decide
def append(state: Probe, command: Append) -> Decision:
    return state.record(command.value)


@probe.apply
def appended(state: Probe, event: Appended) -> None:
    state.log.append(event.value)


@probe.query
def count(state: Probe) -> Count:
    return Count(len(state.log))


@dataclass
class Reject:
    pass


@probe.decide
def refuse(_: Probe, __: Reject) -> Decision:
    return reject("probe_rejected", "the probe was asked to reject this")


@dataclass
class Echo:
    value: JSON


@probe.decide
def echo(_: Probe, command: Echo) -> Decision:
    return reply(command.value)


@dataclass
class Log:
    text: str


@probe.decide
def log(state: Probe, command: Log, context: Context) -> Decision:
    context.log.info(command.text)
    return state.accept()


@dataclass
class Draw:
    pass


@dataclass
class Drawn:
    pass


@probe.decide
def draw(state: Probe, _: Draw) -> Decision:
    return emit(Drawn()).reply(Count(len(state.log) + 1))


@probe.apply
def drawn(state: Probe, _: Drawn) -> None:
    state.log.append(JSON.of({"time_ms": time.time_ns() // 1_000_000, "random": random.getrandbits(53)}))


def sibling(context: Context, actor_id: str) -> Address:
    """Return an actor of the type that this one is deployed as."""
    return Address.of(context.self.type, actor_id)


def ms(count: int) -> timedelta:
    """Saturate, since a timedelta holds less than 64 bits of milliseconds."""
    most = 10**16
    return timedelta(milliseconds=max(-most, min(count, most)))
