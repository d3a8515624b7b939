"""Every way to fail."""

from dataclasses import dataclass

from probe.log import Count, Probe, probe
from wasmactor import JSON, Context, Decision, reply


@dataclass
class Crash:
    pass


@probe.decide
def crash(_: Probe, __: Crash) -> Decision:
    raise RuntimeError("the probe was asked to crash")


@dataclass
class CrashUntil:
    attempt: int
    value: JSON


@probe.decide
def crash_until(state: Probe, command: CrashUntil, context: Context) -> Decision:
    if context.attempt < command.attempt:
        raise RuntimeError("the probe was asked to crash on this attempt")
    return state.record(command.value)


@dataclass
class Spin:
    pass


@probe.decide
def spin(_: Probe, __: Spin) -> Decision:
    while True:
        pass


@dataclass
class Hog:
    pass


@probe.decide
def hog(_: Probe, __: Hog) -> Decision:
    kept = []
    while True:
        kept.append(bytearray(4 << 20))


@dataclass
class Recurse:
    pass


@probe.decide
def recurse(_: Probe, __: Recurse) -> Decision:
    return reply(Count(descend(0)))


def descend(depth: int) -> int:
    return descend(depth + 1) + 1
