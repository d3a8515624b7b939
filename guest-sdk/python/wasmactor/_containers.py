"""Codecs for values that hold others."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from wasmactor._codec import ABSENT, Codec, Definitions, Mode, Schema
from wasmactor._json import MisfitError, Numeral, quote, scan_array, scan_object, scan_value
from wasmactor._scalars import Integer, finite

_INTEGER_KEY = re.compile(r"-?[0-9]{1,40}")


def _each(convert: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    converted = []
    try:
        for item in items:
            converted.append(convert(item))  # noqa: PERF401 - its length says which item failed.
    except MisfitError as misfit:
        raise misfit.under(len(converted)) from None
    return converted


class Nullable(Codec):
    def __init__(self, mode: Mode, inner: Codec) -> None:
        super().__init__(mode)
        self.inner, self.parts = inner, [inner]

    def scan(self, text: str, at: int) -> tuple[Any, int]:
        return scan_value(text, at) if text[at] == "n" else self.inner.scan(text, at)

    def read(self, found: Any) -> Any:
        return None if found is None or found is ABSENT else self.inner.read(found)

    def write(self, value: Any) -> str:
        return "null" if value is None else self.inner.write(value)

    def zero(self) -> None:
        return None

    def schema(self, definitions: Definitions) -> Schema:
        inner = self.inner.schema(definitions)
        if "type" in inner:
            return {**inner, "type": [inner["type"], "null"]}
        return {"anyOf": [inner, {"type": "null"}]} if inner else inner


class Array(Codec):
    """A list, a set, or a tuple of any length."""

    expected = "an array"

    def __init__(self, mode: Mode, make: type, item: Codec) -> None:
        super().__init__(mode)
        self.make, self.item, self.parts = make, item, [item]

    def scan(self, text: str, at: int) -> tuple[Any, int]:
        return scan_array(text, at, lambda _: self.item.scan) if self.keeps_text else super().scan(text, at)

    def read(self, found: Any) -> Any:
        if type(found) is not list:
            return self.otherwise(found)
        items = _each(self.item.read, found)
        return items if self.make is list else self.make(items)

    def write(self, value: Any) -> str:
        if type(value) is not list:
            if isinstance(value, set | frozenset):
                return f"[{','.join(sorted(_each(self.item.write, value)))}]"
            if not isinstance(value, Sequence) or isinstance(value, str | bytes):
                raise self.unwritable(value)
        return f"[{','.join(_each(self.item.write, value))}]"

    def zero(self) -> Any:
        return self.make()

    def schema(self, definitions: Definitions) -> Schema:
        return {"type": "array", "items": self.item.schema(definitions)}


class Row(Codec):
    """A tuple with a type for each place."""

    def __init__(self, mode: Mode, places: Sequence[Codec]) -> None:
        super().__init__(mode)
        self.parts, self.expected = places, f"an array of {len(places)}"

    def scan(self, text: str, at: int) -> tuple[Any, int]:
        return scan_array(text, at, lambda i: self.parts[i].scan if i < len(self.parts) else scan_value)

    def read(self, found: Any) -> Any:
        if type(found) is not list:
            return self.otherwise(found)
        if len(found) != len(self.parts):
            raise MisfitError(f"expected {self.expected}, found one of {len(found)}")
        return tuple(_each(lambda pair: pair[0].read(pair[1]), zip(self.parts, found, strict=True)))

    def write(self, value: Any) -> str:
        if not isinstance(value, tuple | list) or len(value) != len(self.parts):
            raise self.unwritable(value)
        return f"[{','.join(_each(lambda pair: pair[0].write(pair[1]), zip(self.parts, value, strict=True)))}]"

    def zero(self) -> Any:
        return tuple(place.zero() for place in self.parts)

    def schema(self, definitions: Definitions) -> Schema:
        places = [place.schema(definitions) for place in self.parts]
        return {"type": "array", "prefixItems": places, "minItems": len(places), "maxItems": len(places)}


class Table(Codec):
    """A dict. Its keys are strings on the wire."""

    expected = "an object"

    def __init__(self, mode: Mode, make: Callable[[dict[Any, Any]], Any], key: Codec, item: Codec) -> None:
        super().__init__(mode)
        self.make, self.key, self.item, self.parts = make, key, item, [key, item]

    def scan(self, text: str, at: int) -> tuple[Any, int]:
        return scan_object(text, at, lambda _: self.item.scan) if self.keeps_text else super().scan(text, at)

    def read(self, found: Any) -> Any:
        if type(found) is not dict:
            return self.otherwise(found)
        numbered, table = isinstance(self.key, Integer), {}
        # Key order carries no meaning on the wire, so a handler must not be able to see it.
        for name in sorted(found):
            try:
                key = self.key.read(int(name) if numbered and _INTEGER_KEY.fullmatch(name) else name)
                table[key] = self.item.read(found[name])
            except MisfitError as misfit:
                raise misfit.under(name) from None
        return table if self.make is dict else self.make(table)

    def write(self, value: Any) -> str:
        if not isinstance(value, Mapping):
            raise self.unwritable(value)
        members = []
        for key, item in value.items():
            try:
                name = self.key.write(key)
                members.append((name if name[0] == '"' else quote(name)) + ":" + self.item.write(item))
            except MisfitError as misfit:
                raise misfit.under(str(key)) from None
        return f"{{{','.join(members)}}}"

    def zero(self) -> Any:
        return self.make({})

    def schema(self, definitions: Definitions) -> Schema:
        return {"type": "object", "additionalProperties": self.item.schema(definitions)}


class Anything(Codec):
    """Reads dicts, lists and scalars, and writes a value by its own type."""

    def __init__(self, mode: Mode, codec_of: Callable[[type], Codec]) -> None:
        super().__init__(mode)
        self.codec_of = codec_of

    def read(self, found: Any) -> Any:
        if type(found) is Numeral:
            return 0 if found == "-0" else finite(found)
        if type(found) is list:
            return _each(self.read, found)
        if type(found) is dict:
            return {name: self.read(found[name]) for name in sorted(found)}
        return self.otherwise(found) if found is ABSENT else found

    def write(self, value: Any) -> str:
        if type(value) is int:
            return str(value)
        if type(value) is object:
            raise self.unwritable(value)
        try:
            codec = self.codec_of(type(value))
        except TypeError as error:
            raise MisfitError(str(error)) from None
        return codec.write(value)

    def zero(self) -> None:
        return None

    def schema(self, definitions: Definitions) -> Schema:
        return {}
