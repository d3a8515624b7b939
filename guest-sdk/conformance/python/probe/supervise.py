"""Children, watching and stopping."""

from dataclasses import dataclass

import wasmactor
from probe.log import Probe, probe, sibling
from wasmactor import Address, Context, Decision, Directive, reject

DIRECTIVES = {directive.name.lower(): directive for directive in Directive}


@dataclass
class Spawn:
    id: str


@dataclass
class ChildFailed(wasmactor.ChildFailed):
    pass


@probe.decide
def spawn(state: Probe, command: Spawn, context: Context) -> Decision:
    return state.accept().spawn(sibling(context, command.id), on_failure=ChildFailed())


@probe.decide
def child_failed(state: Probe, failure: ChildFailed) -> Decision:
    return state.record({"child_failed": failure.child.id})


@dataclass
class Direct:
    id: str
    directive: str


@probe.decide
def direct(state: Probe, command: Direct, context: Context) -> Decision:
    if command.directive not in DIRECTIVES:
        return reject("unknown_directive", "the directive must be restart, resume, stop or escalate")
    return state.accept().direct(sibling(context, command.id), DIRECTIVES[command.directive])


@dataclass
class Watch:
    type: str
    id: str


@dataclass
class Unwatch(Watch):
    pass


@dataclass
class Ended(wasmactor.Ended):
    pass


@probe.decide
def watch(state: Probe, command: Watch) -> Decision:
    return state.accept().watch(Address.of(command.type, command.id), Ended())


@probe.decide
def unwatch(state: Probe, command: Unwatch) -> Decision:
    return state.accept().unwatch(Address.of(command.type, command.id))


@probe.decide
def ended(state: Probe, end: Ended) -> Decision:
    return state.record({"ended": end.actor.id})


@dataclass
class Stop:
    pass


@probe.decide
def stop(state: Probe, _: Stop) -> Decision:
    return state.accept().stop()
