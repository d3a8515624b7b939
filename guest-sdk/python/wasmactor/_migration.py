"""Snapshot versions, and reading a snapshot that an earlier version wrote."""

import binascii
import dataclasses
import re
from collections.abc import Mapping
from typing import Any

from wasmactor import _snapshot
from wasmactor._behaviour import Declaration
from wasmactor._failure import MisuseError
from wasmactor._handler import old_type, place_of
from wasmactor._hints import state_codec
from wasmactor._record import Record

# The module and the qualified name that each class used to have.
Names = Mapping[type, tuple[str, str]]

_WHOLE_VERSION = re.compile(r".+\+py[0-9a-f]{8}", re.DOTALL)


def snapshot_version(version: str, state_type: type, former: Names) -> str:
    """Return the manifest's text. Stored snapshots are found by it, so it must never change for the same source.

    With the shape in it, forgetting to change the version with the state's type costs only a replay.
    """
    codec = state_codec(state_type)
    classes: list[Any] = [part.cls for part in codec.reachable() if isinstance(part, Record)]
    layout = [
        (_as_it_was(cls, former), [(f.name, _as_it_was(f.type, former)) for f in dataclasses.fields(cls)])
        for cls in classes
    ]
    return f"{version}+py{binascii.crc32(repr((layout, codec.document())).encode()):08x}"


def _as_it_was(hint: object, former: Names) -> str:
    """A hint shows a class with its module, but an Enum, or an annotation that is a string, without."""
    if not former:
        return str(hint)
    spellings: dict[str, str] = {}
    for cls, (module, name) in former.items():
        spellings[cls.__name__] = name.rpartition(".")[2]
        spellings[cls.__qualname__] = name
        spellings[f"{cls.__module__}.{cls.__qualname__}"] = f"{module}.{name}"
    choices = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.])(?:{choices})(?!\w)", lambda found: spellings[found[0]], str(hint))


class Migration:
    """Making one raises TypeError for a mistake in it."""

    def __init__(self, declared: Declaration, state_type: type) -> None:
        self.function, self.place, self.state_type = declared.function, place_of(declared.function), state_type
        if not isinstance(declared.name, str) or not declared.name:
            raise TypeError('name the snapshot_version that the earlier build had, as in migrate("1")')
        self.version = declared.name
        self.old_type = old = old_type(declared.function)

        given = {cls: _former_name(cls, name, state_type.__module__) for cls, name in declared.was.items()}
        guesses = [given]
        # Either the old state's class has given its name to the new one, or it has kept it.
        if old not in given and dataclasses.is_dataclass(old) and dataclasses.is_dataclass(state_type):
            guesses.append({**given, old: (state_type.__module__, state_type.__qualname__)})
        whole = _WHOLE_VERSION.fullmatch(self.version)
        self.texts = {self.version if whole else snapshot_version(self.version, old, n): n for n in guesses}

    def restore(self, text: str, snapshot: bytes) -> object:
        old = _snapshot.restore(snapshot, {name: cls for cls, name in self.texts[text].items()})
        if not isinstance(old, self.old_type):
            raise TypeError(f"it holds a {type(old).__name__}, but {self.place} takes a {self.old_type.__name__}")
        return old

    def convert(self, old: object) -> object:
        state = self.function(old)
        if not isinstance(state, self.state_type):
            raise MisuseError(f"{self.place} returned a {type(state).__name__}; return a {self.state_type.__name__}")
        # A copy, so that actors share nothing that the function has taken from a global.
        return _snapshot.restore(_snapshot.save(state))


def _former_name(cls: object, name: object, home: str) -> tuple[str, str]:
    if not isinstance(cls, type) or not isinstance(name, str):
        raise TypeError('was gives each class the name that it had, as in {ItemV1: "Item"} or {ItemV1: "shop:Item"}')
    module, _, qualified = name.rpartition(":")
    return module or home, qualified
