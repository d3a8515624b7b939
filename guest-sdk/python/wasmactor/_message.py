"""Writing messages and other values."""

import dataclasses
from collections.abc import Callable
from typing import Any

from wasmactor._hints import open_codec
from wasmactor._names import wire_name


@dataclasses.dataclass(frozen=True)
class Named:
    """A command or event whose name is known only at run time. The body is any value; None is {}.

    Other messages are dataclasses, and take their class's name in snake_case, unless it has a `wire_name`.
    """

    name: str
    body: object = None


_anything = open_codec(Any)
_writers: dict[type, tuple[str, Callable[[Any], str]]] = {}


def prepare(cls: type) -> tuple[str, Callable[[Any], str]]:
    if cls is type or not dataclasses.is_dataclass(cls):
        raise TypeError(f"a message is an instance of a dataclass, or a Named; this is a {cls.__name__}")
    _writers[cls] = wire_name(cls), open_codec(cls).write
    return _writers[cls]


def dump(value: object) -> str:
    known = _writers.get(type(value))
    return known[1](value) if known else _anything.write(value)


def encode(message: object) -> tuple[str, str]:
    """Return a message's name and body."""
    if type(message) is Named:
        return message.name, "{}" if message.body is None else dump(message.body)
    name, write = _writers.get(type(message)) or prepare(type(message))
    return name, write(message)
