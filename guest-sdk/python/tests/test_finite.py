"""NaN and infinities in the state."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pytest

from wasmactor import Behaviour, Decision, accept
from wasmactor.testing import World, given


@dataclass
class Reading:
    from_: float


@dataclass
class Gauge:
    level: float = 0.0
    peak: float | None = None
    readings: list[Reading] = field(default_factory=list)
    by_hour: dict[int, tuple[str, float]] = field(default_factory=dict)
    anything: Any = None
    _lowest: float = math.inf


@dataclass
class Add:
    amounts: list[float]


@dataclass
class Added:
    amount: float


def gauge(apply: Callable[[Gauge, float], object]) -> Behaviour[Gauge]:
    behaviour = Behaviour("gauge", Gauge())

    @behaviour.decide
    def add(_: Gauge, command: Add) -> Decision:
        decision = accept()
        for amount in command.amounts:
            decision = decision.emit(Added(amount))
        return decision

    @behaviour.apply
    def added(state: Gauge, event: Added) -> None:
        apply(state, event.amount)

    @behaviour.query
    def level(state: Gauge) -> str:
        return str(state.level)

    return behaviour


def summing(state: Gauge, amount: float) -> None:
    state.level = state.level + amount if amount else 0.0


@pytest.mark.parametrize(
    ("apply", "complaint"),
    [
        (lambda s, n: setattr(s, "level", n * 10 - n * 10), "level: JSON has no nan"),
        (lambda s, n: setattr(s, "peak", -n * 10), "peak: JSON has no -inf"),
        (lambda s, n: s.readings.extend([*[Reading(1)] * 999, Reading(n * 10)]), r"readings\[999\].from: JSON"),
        (lambda s, n: s.by_hour.update({7: ("a", n * 10)}), r"by_hour.7\[1\]: JSON has no inf"),
        (lambda s, n: setattr(s, "anything", {"a": [Reading(n * 10)]}), r"anything.a\[0\].from: JSON"),
    ],
)
def test_the_field_is_named(apply: Callable[[Gauge, float], object], complaint: str) -> None:
    with pytest.raises(AssertionError, match=f"would make the state unreadable: {complaint}"):
        given(gauge(apply)).when(Add([1e308]))


def test_only_the_turn_that_leaves_an_infinity_fails() -> None:
    with World(gauge(summing)) as world:
        world.ask("gauge/a", Add([1e308])).replied({})
        world.ask("gauge/a", Add([1e308])).rejected("panic")
        world.restart().ask("gauge/a", Add([1, 1e308])).rejected("panic")
        world.state("gauge/a", Gauge(1e308))
        world.ask("gauge/a", Add([1e308, 0, 2])).replied({})
        world.state("gauge/a", Gauge(2))


def test_a_stored_history_that_leaves_an_infinity_still_replays_and_takes_commands() -> None:
    with World(gauge(lambda *_: None)) as world:
        world.ask("gauge/a", Add([1e308, 1e308])).replied({})
        world.deploy(gauge(summing)).query("gauge/a", "level", "inf")
        world.ask("gauge/a", Add([1])).replied({})
        world.ask("gauge/a", Add([0, 1e308])).replied({})
        world.ask("gauge/a", Add([1e308])).rejected("panic")
