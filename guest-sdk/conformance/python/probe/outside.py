"""Topics and endpoints."""

from dataclasses import dataclass

from probe.log import Probe, ms, probe
from probe.talk import Answered
from wasmactor import JSON, Decision

# A body of null is a body, so None cannot stand for none.
ABSENT = JSON()


@dataclass
class Publish:
    topic: str
    key: str
    value: JSON
    after_ms: int = 0


@probe.decide
def publish(state: Probe, command: Publish) -> Decision:
    return state.accept().publish(command.topic, command.value, key=command.key, after=ms(command.after_ms))


@dataclass
class Fetch:
    endpoint: str
    method: str
    path: str
    body: JSON = ABSENT
    timeout_ms: int = 0


@probe.decide
def fetch(state: Probe, command: Fetch) -> Decision:
    body, timeout = None if command.body is ABSENT else command.body, ms(command.timeout_ms)
    return state.accept().fetch(command.endpoint, command.method, command.path, Answered(), body=body, timeout=timeout)
