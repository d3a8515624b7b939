"""Timers, stashes and deferred replies."""

from dataclasses import dataclass
from datetime import timedelta

from probe.log import Append, Probe, ms, probe
from wasmactor import JSON, Context, Decision, emit, stash


@dataclass
class Remind:
    name: str
    value: JSON
    after_ms: int = 0
    every_ms: int = 0
    cron: str = ""
    zone: str = ""


@probe.decide
def remind(state: Probe, command: Remind) -> Decision:
    tick = Append(command.value)
    if command.cron:
        return state.accept().start_cron_timer(command.name, command.cron, tick, zone=command.zone)
    every = ms(command.every_ms) if command.every_ms else None
    return state.accept().start_timer(command.name, ms(command.after_ms), tick, every=every)


@dataclass
class Forget:
    name: str


@probe.decide
def forget(state: Probe, command: Forget) -> Decision:
    return state.accept().cancel_timer(command.name)


@dataclass
class StashUntil:
    count: int
    value: JSON
    expiry_ms: int = 0


@probe.decide
def stash_until(state: Probe, command: StashUntil) -> Decision:
    if len(state.log) < command.count:
        return stash(ms(command.expiry_ms) or timedelta(hours=1))
    return state.record(command.value)


@dataclass
class Hold:
    pass


@dataclass
class Held:
    message_id: str


@probe.decide
def hold(_: Probe, __: Hold, context: Context) -> Decision:
    return emit(Held(context.message_id)).defer_reply()


@probe.apply
def held(state: Probe, event: Held) -> None:
    state._held.append(event.message_id)


@dataclass
class Release:
    value: JSON


@dataclass
class Released:
    pass


@probe.decide
def release(state: Probe, command: Release) -> Decision:
    decision = state.accept().emit(Released())
    for message_id in state._held:
        decision = decision.reply_to(message_id, command.value)
    return decision


@probe.apply
def released(state: Probe, _: Released) -> None:
    state._held.clear()
