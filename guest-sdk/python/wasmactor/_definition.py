"""A behaviour that has been checked, and its manifest."""

import functools
from typing import Any

from wasmactor import _snapshot
from wasmactor._behaviour import Behaviour, Declaration
from wasmactor._codec import Mode
from wasmactor._decision import Directive, millis
from wasmactor._handler import Handler, place_of
from wasmactor._hints import codec_for, state_codec
from wasmactor._indexes import check_indexes
from wasmactor._migration import Migration, snapshot_version
from wasmactor._names import check_name
from wasmactor._upcaster import Upcaster


class Definition:
    def __init__(self, behaviour: Behaviour[Any]) -> None:
        self.behaviour = behaviour
        self.state_type: type = type(behaviour._initial)
        self.commands: dict[str, Handler] = {}
        self.events: dict[str, Handler] = {}
        self.queries: dict[str, Handler] = {}
        # By the name that the host sends, with apply and with load.
        self.upcasters: dict[str, Upcaster] = {}
        self.migrations: dict[str, Migration] = {}
        self.snapshot_version = ""
        self.mistakes: list[str] = []

        checks = [("its settings", self._check_settings), ("the state", self._prepare_state)]
        # Upcasters come last, when every event that they may return is known.
        declarations = sorted(behaviour._declarations, key=lambda d: d.noun == "upcaster")
        checks += [(place_of(d.function), functools.partial(self._add, d)) for d in declarations]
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
        keep = behaviour._keep_events
        if keep is not None and (type(keep) is not int or keep < 1):
            raise TypeError("keep_events must be a whole number from 1 on; leave it out to keep all")
        if behaviour._expire_after is not None and not millis(behaviour._expire_after):
            raise TypeError("expire_after must be positive")

    def _prepare_state(self) -> None:
        if isinstance(self.behaviour._initial, type):
            raise TypeError(f"pass the initial state, such as {self.behaviour._initial.__name__}(), not its class")
        self.state_codec = state_codec(self.state_type)
        try:
            self.initial = _snapshot.save(self.behaviour._initial)
        except Exception as error:
            raise TypeError(f"it cannot be pickled: {error}; define its classes at the top of a module") from error
        check_indexes(self.behaviour._indexes, self.state_codec)
        if self.behaviour._snapshot_version:
            self.snapshot_version = snapshot_version(self.behaviour._snapshot_version, self.state_type, {})

    def _add(self, declared: Declaration) -> None:
        if declared.noun == "upcaster":
            self._add_upcaster(Upcaster(declared, self.events))
            return
        if declared.noun == "migration":
            self._add_migration(Migration(declared, self.state_type))
            return
        table = {"command": self.commands, "event": self.events, "query": self.queries}[declared.noun]
        handler = Handler(declared)
        for name in handler.names:
            if name in table:
                raise TypeError(f"{name!r} is already handled, by {table[name].place}; remove or rename one")
            table[name] = handler

    def _add_upcaster(self, upcaster: Upcaster) -> None:
        earlier = [other for other in self.upcasters.values() if other.event == upcaster.event]
        for other in [self.events.get(upcaster.event), *earlier]:
            if other and stored_schema(other) == stored_schema(upcaster):
                raise TypeError(
                    f"it would never run, since {other.place} reads {upcaster.event!r} with the same fields; "
                    "give the newer event another name or another field"
                )
        self.upcasters[f"{upcaster.event}@{len(earlier) + 1}"] = upcaster

    def _add_migration(self, migration: Migration) -> None:
        for text in migration.texts:
            if text == self.snapshot_version:
                raise TypeError("it would never run, since this build's own snapshots match; change snapshot_version")
            if text in self.migrations:
                raise TypeError(f"those snapshots are already read, by {self.migrations[text].place}; remove one")
            self.migrations[text] = migration

    def manifest(self) -> dict[str, Any]:
        behaviour = self.behaviour
        manifest: dict[str, Any] = {
            "type": behaviour.name,
            "commands": {name: _describe(handler) for name, handler in self.commands.items()},
            "events": {name: {"schema": stored_schema(handler)} for name, handler in self.events.items()},
            "queries": {name: _describe(handler) for name, handler in self.queries.items()},
            "state": self.state_codec.document(),
        }
        if self.snapshot_version:
            manifest["snapshot_version"] = self.snapshot_version
        if self.upcasters:
            manifest["upcasters"] = [
                {"event": upcaster.event, "as": name, "schema": stored_schema(upcaster)}
                for name, upcaster in self.upcasters.items()
            ]
        if self.migrations:
            manifest["snapshot_migrations"] = list(self.migrations)
        defaults: dict[str, Any] = {}
        if behaviour._on_failure is not None:
            defaults["on_failure"] = behaviour._on_failure.name.lower()
        if behaviour._retry_after is not None:
            defaults["retry_after"] = [f"{millis(wait)}ms" for wait in behaviour._retry_after]
        if behaviour._indexes:
            defaults["indexes"] = behaviour._indexes
        if behaviour._keep_events is not None:
            defaults["keep_events"] = behaviour._keep_events
        if behaviour._expire_after is not None:
            defaults["expire_after"] = f"{millis(behaviour._expire_after)}ms"
        return {**manifest, "defaults": defaults} if defaults else manifest


def stored_schema(reader: Handler | Upcaster) -> dict[str, Any]:
    """Describe an event as it is written, not as it is read: the host tells versions apart by their fields."""
    return codec_for(reader.message, Mode.STRICT).document(as_written=True)


def _describe(handler: Handler) -> dict[str, Any]:
    entry: dict[str, Any] = {"schema": handler.codec.document()}
    if handler.replies is not None:
        entry["reply"] = codec_for(handler.replies, Mode.STRICT).document()
    if handler.private:
        entry["private"] = True
    return entry
