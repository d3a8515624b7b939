"""Failing the turn that would leave NaN or an infinity in the state, which JSON could then not show.

A replay is never failed, and neither is a turn whose state had such a number before: that history is stored.
"""

import collections
import functools
from collections.abc import Callable, Iterable
from itertools import islice
from math import isfinite
from typing import Any

from wasmactor._codec import Codec
from wasmactor._containers import Anything
from wasmactor._failure import MisuseError
from wasmactor._hints import state_codec
from wasmactor._json import MisfitError
from wasmactor._record import Record
from wasmactor._scalars import Float

# What a turn costs must not grow with its state. New items are mostly at a collection's end.
_MOST_ITEMS = 10
_MOST_VALUES = 100


def may_hold_floats(codec: Codec) -> bool:
    return any(isinstance(part, Float | Anything) for part in codec.reachable())


class FiniteGuard:
    def __init__(self) -> None:
        # For each handle whose state was finite, how many of its latest turn's events are yet to be applied.
        self._pending: dict[int, int] = {}

    def decided(self, handle: int, state: object, events: int) -> None:
        if handle in self._pending or (events and _find(state) is None):
            self._pending[handle] = events

    def applied(self, handle: int, state: object) -> None:
        pending = self._pending.pop(handle, 0)
        if pending == 1 and (misfit := _find(state)):
            raise MisuseError(
                f"the turn's events would make the state unreadable: {misfit}; "
                "reject the command in its decider, or keep None instead"
            )
        if pending:
            self._pending[handle] = pending - 1

    def forget(self, handle: int) -> None:
        self._pending.pop(handle, None)


# A value, the step that leads to it, and the place that this starts from.
_Place = tuple[Any, Any, "_Place | None"]


def _find(state: object) -> MisfitError | None:
    """Look breadth first, so that no large part keeps the rest from being seen."""
    queue: list[_Place] = [([state], None, None)]
    for place in islice(queue, _MOST_VALUES):
        value = place[0]
        for step, part in _parts_of(value.__class__)(value):
            if not isinstance(part, float):
                queue.append((part, step, place))
            elif not isfinite(part):
                return _misfit(part, step, place)
    return None


def _misfit(number: float, step: Any, place: _Place) -> MisfitError:
    misfit = MisfitError(f"JSON has no {number}")
    while (outer := place[2]) is not None:
        misfit.under(str(step) if isinstance(place[0], dict) else step)
        step, place = place[1], outer
    return misfit


@functools.cache
def _parts_of(cls: Any) -> Callable[[Any], Iterable[tuple[Any, Any]]]:
    if issubclass(cls, dict):
        return lambda table: islice(reversed(table.items()), _MOST_ITEMS)
    if issubclass(cls, set | frozenset):
        return lambda items: enumerate(islice(items, _MOST_ITEMS))
    if issubclass(cls, list | tuple | collections.deque):
        return lambda items: zip(range(len(items) - 1, -1, -1)[:_MOST_ITEMS], reversed(items), strict=False)
    try:
        codec = state_codec(cls)
    except TypeError:  # An Any may hold a class that has no JSON form, which is another matter.
        return lambda _: ()
    members = codec.members.values() if isinstance(codec, Record) else ()
    fields = [(member.key, member.field.name) for member in members if may_hold_floats(member.codec)]
    return lambda record: [(key, getattr(record, name, None)) for key, name in fields]
