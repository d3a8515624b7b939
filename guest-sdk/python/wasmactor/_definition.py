"""A behaviour that has been checked, and its manifest."""

import binascii
import dataclasses
import functools
from typing import Any

from wasmactor import _snapshot
from wasmactor._behaviour import Behaviour, Declaration
from wasmactor._codec import Mode
from wasmactor._decision import Directive, millis
from wasmactor._handler import Handler, place_of
from wasmactor._hints import codec_for, state_codec
from wasmactor._indexes import check_indexes
from wasmactor._names import check_name
from wasmactor._record import Record


class Definition:
    def __init__(self, behaviour: Behaviour[Any]) -> None:
        self.behaviour = behaviour
        self.state_type: type = type(behaviour._initial)
        self.commands: dict[str, Handler] = {}
        self.events: dict[str, Handler] = {}
        self.queries: dict[str, Handler] = {}
        self.mistakes: list[str] = []

        checks = [("its settings", self._check_settings), ("the state", self._prepare_state)]
        checks += [(place_of(d.function), functools.partial(self._add, d)) for d in behaviour._declarations]
        for where, check in checks:
            try:
                check()
            except TypeError as mistake:
                self.mistakes.append(f"behaviour {behaviour.name!r}: {where}: {mistake}")

    def _check_settings(self) -> None:
        behaviour = self.behaviour
        check_name(behaviour.name)
        if not behaviour._declarations:
            raise TypeError("there is no handler; put its decide on a function")
        if not isinstance(behaviour._on_failure, Directive | None):
            raise TypeError("on_failure must be a Directive, such as Directive.RESUME")
        if not all(millis(wait) for wait in behaviour._retry_after or ()):
            raise TypeError("every wait of retry_after must be positive")

    def _prepare_state(self) -> None:
        if isinstance(self.behaviour._initial, type):
            raise TypeError(f"pass the initial state, such as {self.behaviour._initial.__name__}(), not its class")
        self.state_codec = state_codec(self.state_type)
        try:
            self.initial = _snapshot.save(self.behaviour._initial)
        except Exception as error:
            raise TypeError(f"it cannot be pickled: {error}; define its classes at the top of a module") from error
        check_indexes(self.behaviour._indexes, self.state_codec)

    def _add(self, declared: Declaration) -> None:
        table = {"command": self.commands, "event": self.events, "query": self.queries}[declared.noun]
        handler = Handler(declared)
        for name in handler.names:
            if name in table:
                raise TypeError(f"{name!r} is already handled, by {table[name].place}; remove or rename one")
            table[name] = handler

    def manifest(self) -> dict[str, Any]:
        behaviour = self.behaviour
        manifest: dict[str, Any] = {
            "type": behaviour.name,
            "commands": {name: _describe(handler) for name, handler in self.commands.items()},
            "events": {
                name: {"schema": codec_for(handler.message, Mode.STRICT).document()}
                for name, handler in self.events.items()
            },
            "queries": {name: _describe(handler) for name, handler in self.queries.items()},
            "state": self.state_codec.document(),
        }
        if behaviour._snapshot_version:
            # With the shape in it, forgetting to change the version with the state's type costs only a replay.
            manifest["snapshot_version"] = f"{behaviour._snapshot_version}+py{self._shape():08x}"
        defaults: dict[str, Any] = {}
        if behaviour._on_failure is not None:
            defaults["on_failure"] = behaviour._on_failure.name.lower()
        if behaviour._retry_after is not None:
            defaults["retry_after"] = [f"{millis(wait)}ms" for wait in behaviour._retry_after]
        if behaviour._indexes:
            defaults["indexes"] = behaviour._indexes
        return {**manifest, "defaults": defaults} if defaults else manifest

    def _shape(self) -> int:
        classes: list[Any] = [codec.cls for codec in self.state_codec.reachable() if isinstance(codec, Record)]
        layout = [(str(cls), [(f.name, str(f.type)) for f in dataclasses.fields(cls)]) for cls in classes]
        return binascii.crc32(repr((layout, self.state_codec.document())).encode())


def _describe(handler: Handler) -> dict[str, Any]:
    entry: dict[str, Any] = {"schema": handler.codec.document()}
    if handler.replies is not None:
        entry["reply"] = codec_for(handler.replies, Mode.STRICT).document()
    if handler.private:
        entry["private"] = True
    return entry
