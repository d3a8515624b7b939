"""Reading an event as an earlier version stored it."""

import dataclasses
from collections.abc import Container

from wasmactor._behaviour import Declaration
from wasmactor._codec import Mode
from wasmactor._failure import MisuseError
from wasmactor._handler import lossless, old_type, place_of
from wasmactor._hints import codec_for, hints_of
from wasmactor._message import encode
from wasmactor._names import check_name, wire_name


class Upcaster:
    """Making one raises TypeError for a mistake in it."""

    def __init__(self, declared: Declaration, events: Container[str]) -> None:
        self.function, self.place, self.events = declared.function, place_of(declared.function), events
        self.message = old_type(declared.function)
        if not dataclasses.is_dataclass(self.message):
            raise TypeError(f"{self.message.__name__} is not a dataclass; put @dataclass on it")
        self.event = declared.name or wire_name(self.message)
        check_name(self.event)
        self.codec = lossless(codec_for(self.message, Mode.LENIENT))
        returned = hints_of(declared.function).get("return")
        if isinstance(returned, type) and dataclasses.is_dataclass(returned) and wire_name(returned) not in events:
            raise TypeError(_never_applied(wire_name(returned)))

    def convert(self, old: object) -> list[tuple[str, str]]:
        """Return the names and bodies of the current events. Encoding them checks them, as `emit` would."""
        found = self.function(old)
        try:
            current = [encode(event) for event in (found if isinstance(found, list | tuple) else [found])]
        except (TypeError, ValueError) as misfit:
            raise MisuseError(f"{self.place} must return a current event, or a list of them: {misfit}") from None
        for name, _ in current:
            if name not in self.events:
                raise MisuseError(f"{self.place}: {_never_applied(name)}")
        return current


def _never_applied(name: str) -> str:
    return f'event "{name}" is never applied; return a current event, or add an applier for it'
