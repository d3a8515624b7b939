"""Snapshots are pickles, so they keep hidden fields, shared objects and the order of dicts.

The host gives a module only snapshots that its own type's code has written.
"""

import functools
import io
import pickle
import sys
from collections.abc import Mapping
from typing import Any

_PROTOCOL = 5
_WITH_SETS = b"S"

# The class that now stands for each module and qualified name.
Renamed = Mapping[tuple[str, str], type]

if sys.platform == "wasi":
    from _wasmactor import set_from_layout, set_layout

    # A pickled set comes back in another order, so the engine's own table is passed around pickle instead.
    class _Pickler(pickle.Pickler):
        def __init__(self, file: io.BytesIO) -> None:
            super().__init__(file, _PROTOCOL)
            self.sets: dict[int, tuple[int, object]] = {}

        def persistent_id(self, obj: object) -> object:
            if type(obj) is not set and type(obj) is not frozenset:
                return None
            if id(obj) in self.sets:
                return self.sets[id(obj)][0], None
            self.sets[id(obj)] = len(self.sets), obj
            return len(self.sets) - 1, set_layout(obj)

    def save(state: object) -> bytes:
        plain = pickle.dumps(state, _PROTOCOL)
        if pickle.EMPTY_SET not in plain and pickle.FROZENSET not in plain:
            return plain
        file = io.BytesIO()
        _Pickler(file).dump(state)
        return _WITH_SETS + file.getvalue()

else:

    def save(state: object) -> bytes:
        return pickle.dumps(state, _PROTOCOL)

    def set_from_layout(layout: Any) -> object:
        """A test meets the engine's tables in an exported history, and can take only their items."""
        return None


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, renamed: Renamed) -> None:
        super().__init__(file)
        self.sets: dict[int, object] = {}
        self.renamed = renamed

    def persistent_load(self, pid: Any) -> object:
        number, layout = pid
        if layout is not None:
            restored = set_from_layout(layout)
            if restored is None:
                restored = (frozenset if layout[0] else set)(key for _, key in layout[-1])
            self.sets[number] = restored
        return self.sets[number]

    def find_class(self, module: str, name: str, /) -> Any:
        steps = name.split(".")
        for outer in range(len(steps), 0, -1):  # A class inside a renamed one has moved with it.
            if cls := self.renamed.get((module, ".".join(steps[:outer]))):
                return functools.reduce(getattr, steps[outer:], cls)
        return super().find_class(module, name)


def restore(snapshot: bytes, renamed: Renamed | None = None) -> Any:
    if renamed or snapshot.startswith(_WITH_SETS):
        return _Unpickler(io.BytesIO(snapshot.removeprefix(_WITH_SETS)), renamed or {}).load()
    return pickle.loads(snapshot)
