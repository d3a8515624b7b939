"""Snapshots are pickles, so they keep hidden fields, shared objects and the order of dicts.

The host gives a module only snapshots that its own type's code has written.
"""

import io
import pickle
import sys
from typing import Any

_PROTOCOL = 5

if sys.platform == "wasi":
    from _wasmactor import set_from_layout, set_layout

    # A pickled set comes back in another order. These two pass the engine's own table around pickle instead.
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

    class _Unpickler(pickle.Unpickler):
        def __init__(self, file: io.BytesIO) -> None:
            super().__init__(file)
            self.sets: dict[int, object] = {}

        def persistent_load(self, pid: Any) -> object:
            number, layout = pid
            if layout is not None:
                restored = set_from_layout(layout)
                if restored is None:
                    restored = (frozenset if layout[0] else set)(key for _, key in layout[-1])
                self.sets[number] = restored
            return self.sets[number]

    _WITH_SETS = b"S"

    def save(state: object) -> bytes:
        plain = pickle.dumps(state, _PROTOCOL)
        if pickle.EMPTY_SET not in plain and pickle.FROZENSET not in plain:
            return plain
        file = io.BytesIO()
        _Pickler(file).dump(state)
        return _WITH_SETS + file.getvalue()

    def restore(snapshot: bytes) -> Any:
        if snapshot.startswith(_WITH_SETS):
            return _Unpickler(io.BytesIO(snapshot[1:])).load()
        return pickle.loads(snapshot)

else:

    def save(state: object) -> bytes:
        return pickle.dumps(state, _PROTOCOL)

    def restore(snapshot: bytes) -> Any:
        return pickle.loads(snapshot)
