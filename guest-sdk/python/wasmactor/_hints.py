"""From a type hint to its codec."""

import collections.abc
import dataclasses
import enum
import functools
import types
import typing
from typing import Any

from wasmactor._codec import Codec, Mode
from wasmactor._containers import Anything, Array, Nullable, Row, Table
from wasmactor._json import JSON
from wasmactor._record import Member, Record
from wasmactor._scalars import Boolean, Choice, Float, Integer, Null, Range, Raw, Spelled, String, Unbounded
from wasmactor._spellings import spelling_of

_SIMPLE: dict[Any, type[Codec]] = {
    str: String,
    bool: Boolean,
    float: Float,
    JSON: Raw,
    types.NoneType: Null,
    None: Null,
}
_ARRAYS: dict[Any, type] = {
    list: list,
    set: set,
    frozenset: frozenset,
    tuple: tuple,
    collections.deque: collections.deque,
    collections.abc.Sequence: list,
}
_TABLES: dict[Any, Any] = {
    dict: dict,
    collections.Counter: collections.Counter,
    collections.OrderedDict: collections.OrderedDict,
    collections.defaultdict: functools.partial(collections.defaultdict, None),  # JSON does not carry a factory.
    collections.abc.Mapping: dict,
}

_records: dict[tuple[type, Mode], Record] = {}


def codec_for(hint: Any, mode: Mode) -> Codec:
    """Raises TypeError for a type that has no JSON form."""
    builder = _Builder(mode)
    codec = builder.build(hint)
    for inner in codec.reachable():
        inner.keeps_text = any(isinstance(part, Raw) for part in inner.reachable())
        inner.keeps_sign = any(isinstance(part, Float) for part in inner.reachable())
    _records.update(builder.records)
    return codec


@functools.cache
def open_codec(hint: Any) -> Codec:
    """Return the codec that writes a type, and reads it when it is no command or event."""
    return codec_for(hint, Mode.OPEN)


@functools.cache
def state_codec(hint: Any) -> Codec:
    return codec_for(hint, Mode.STATE)


def hints_of(owner: Any) -> dict[str, Any]:
    try:
        return typing.get_type_hints(owner, include_extras=True)
    except NameError as error:
        raise TypeError(f"{owner.__qualname__}: {error}; define or import it at the top of the module") from None


class _Builder:
    """Keeps new records to itself, so that a type with a mistake leaves none half made."""

    def __init__(self, mode: Mode) -> None:
        self.mode = mode
        self.integer = Unbounded if mode is Mode.STATE else Integer
        self.records: dict[tuple[type, Mode], Record] = {}

    def build(self, hint: Any) -> Codec:
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin is typing.Annotated:
            bounds = [mark for mark in arguments if isinstance(mark, Range)]
            if bounds and arguments[0] is not int:
                raise TypeError("only an int can have a Range")
            return self.integer(self.mode, bounds[-1]) if bounds else self.build(arguments[0])
        if origin in (typing.Union, types.UnionType):
            options = [option for option in arguments if option is not types.NoneType]
            if len(options) > 1:
                raise TypeError(
                    f"{hint} has no JSON form; the only union is X | None, so use a field for each, or JSON"
                )
            return Nullable(self.mode, self.build(options[0]))
        if origin is typing.Literal:
            return Choice(self.mode, arguments)
        if isinstance(hint, typing.NewType):
            return self.build(hint.__supertype__)
        if type(hint).__name__ == "TypeAliasType":  # The type statement, which Python 3.11 lacks.
            return self.build(hint.__value__)
        codec = self._container(origin or hint, arguments) or self._single(hint)
        if codec is None:
            raise TypeError(f"{getattr(hint, '__name__', hint)} has no JSON form; use a dataclass, a list or a dict")
        return codec

    def _container(self, kind: Any, arguments: tuple[Any, ...]) -> Codec | None:
        if kind is tuple and arguments and arguments[-1] is not Ellipsis:
            return Row(self.mode, [self.build(argument) for argument in arguments])
        if kind in _ARRAYS:
            return Array(self.mode, _ARRAYS[kind], self.build(arguments[0] if arguments else Any))
        if kind in _TABLES:
            if kind is collections.Counter and arguments:
                arguments += (int,)
            key, item = (self.build(argument) for argument in arguments or (Any, Any))
            if isinstance(key, Anything):
                key = String(self.mode)
            named = isinstance(key, Choice) and all(type(value) is str for value in key.options)
            if not (named or isinstance(key, String | Integer | Spelled)):
                raise TypeError("a dict's keys must be strings or integers")
            return Table(self.mode, _TABLES[kind], key, item)
        return None

    def _single(self, hint: Any) -> Codec | None:
        if hint in _SIMPLE:
            return _SIMPLE[hint](self.mode)
        if hint is int:
            return self.integer(self.mode, Range())
        if hint in (Any, object):
            return Anything(self.mode, state_codec if self.mode is Mode.STATE else open_codec)
        if not isinstance(hint, type):
            return None
        if issubclass(hint, enum.Enum):
            return Choice(self.mode, hint)
        if dataclasses.is_dataclass(hint):
            return self._record(hint)
        spelling = spelling_of(hint)
        return None if spelling is None else Spelled(self.mode, spelling)

    def _record(self, cls: Any) -> Record:
        if known := _records.get((cls, self.mode)) or self.records.get((cls, self.mode)):
            return known
        record = self.records[cls, self.mode] = Record(self.mode, cls)
        hints, hidden = hints_of(cls), []
        members: dict[str, Member] = {}
        for field in dataclasses.fields(cls):
            if field.name.startswith("_"):
                hidden.append(field.name)
                continue
            key = field.metadata.get("wire_name", field.name.removesuffix("_"))
            try:
                if key in members:
                    raise TypeError(f"another field is called {key!r} on the wire; rename one")
                members[key] = Member(key, field, self.build(hints[field.name]))
            except TypeError as error:
                raise TypeError(f"{cls.__name__}.{field.name}: {error}") from None
        record.finish(members, hidden)
        return record
