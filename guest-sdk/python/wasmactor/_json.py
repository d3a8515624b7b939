"""JSON text: scanning it, and keeping it as it is."""

import json
import re
from collections.abc import Callable
from json.encoder import encode_basestring
from typing import Any, NoReturn, Self, TypeVar, overload

T = TypeVar("T")

# Reads the value that starts at an index, and returns it with the index after it.
Scanner = Callable[[str, int], tuple[Any, int]]

quote: Callable[[str], str] = encode_basestring


class MisfitError(ValueError):
    """A value that is not of its type. `path` leads to it from the top of the message."""

    path = ""

    def under(self, step: str | int) -> Self:
        rest = self.path if self.path[:1] in ("", "[") else f".{self.path}"
        self.path = f"[{step}]{rest}" if isinstance(step, int) else step + rest
        return self

    def __str__(self) -> str:
        return f"{self.path}: {self.args[0]}" if self.path else str(self.args[0])


class Numeral(str):
    """A number with a fraction or an exponent, or -0, as written: 1e2 is an integer, and a float would round it."""

    __slots__ = ()


def _refuse_constant(name: str) -> NoReturn:
    raise MisfitError(f"{name} is not JSON")


def _scanner(**number_parsers: Any) -> Scanner:
    scanner: Scanner = vars(json.JSONDecoder(parse_constant=_refuse_constant, **number_parsers))["scan_once"]
    return scanner


scan_value = _scanner(parse_float=Numeral)
scan_signed = _scanner(parse_float=Numeral, parse_int=lambda digits: Numeral(digits) if digits == "-0" else int(digits))
_skip_value = _scanner(parse_float=len, parse_int=len)

_SPACE = " \t\r\n"
_STRING_OR_SPACE = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")|[ \t\r\n]+')
_ANY_SPACE = re.compile(r"[ \t\r\n]")


def parse(text: str, scan: Scanner) -> Any:
    text = text.strip(_SPACE) or "{}"
    try:
        value, end = scan(text, 0)
    except (StopIteration, IndexError, ValueError) as error:
        why = f": {error}" if isinstance(error, ValueError) else ""
        raise MisfitError(f"it is not valid JSON{why}") from None
    if end != len(text):
        raise MisfitError("it is not valid JSON: more follows the value")
    return value


def _compact(text: str) -> str:
    if text[0] in "[{" and _ANY_SPACE.search(text):
        return "".join(filter(None, _STRING_OR_SPACE.split(text)))
    return text


class JSON:
    """Any JSON value, kept as its text less the white space, so that every number and escape stays as written."""

    __slots__ = ("_text",)

    def __init__(self, text: str = "null") -> None:
        self._text: str = parse(text, scan_raw)._text

    @classmethod
    def of(cls, value: object) -> "JSON":
        """Encode a value as a message's field would be."""
        from wasmactor._message import dump  # noqa: PLC0415 - the codecs are built on this module.

        return _unchecked(dump(value))

    @property
    def text(self) -> str:
        """The value, as JSON."""
        return self._text

    @overload
    def decode(self) -> Any: ...
    @overload
    def decode(self, as_type: type[T]) -> T: ...
    def decode(self, as_type: Any = Any) -> Any:
        """Read the value as a type, or else as dicts, lists and scalars. Raises ValueError if it does not fit."""
        from wasmactor._hints import open_codec  # noqa: PLC0415 - the codecs are built on this module.

        return open_codec(as_type).decode(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, JSON) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __repr__(self) -> str:
        return f"JSON({self._text!r})"

    def __reduce__(self) -> tuple[Callable[[str], "JSON"], tuple[str]]:
        return _unchecked, (self._text,)


def _unchecked(text: str) -> JSON:
    raw = object.__new__(JSON)
    raw._text = text
    return raw


def scan_raw(text: str, at: int) -> tuple[JSON, int]:
    end = _skip_value(text, at)[1]
    return _unchecked(_compact(text[at:end])), end


def _after_space(text: str, at: int) -> int:
    while text[at] in _SPACE:
        at += 1
    return at


def _after(mark: str, text: str, at: int) -> int:
    if text[at] != mark:
        at = _after_space(text, at)
        if text[at] != mark:
            raise ValueError(f"expected {mark!r} at character {at}")
    return _after_space(text, at + 1)


def scan_array(text: str, at: int, scanner_at: Callable[[int], Scanner]) -> tuple[Any, int]:
    """Scan with a scanner for each item, which is how a JSON inside keeps its text."""
    if text[at] != "[":
        return scan_value(text, at)
    items: list[Any] = []
    at = _after_space(text, at + 1)
    while text[at] != "]":
        item, at = scanner_at(len(items))(text, _after(",", text, at) if items else at)
        items.append(item)
        at = _after_space(text, at)
    return items, at + 1


def scan_object(text: str, at: int, scanner_at: Callable[[str], Scanner]) -> tuple[Any, int]:
    """Scan with a scanner for each member."""
    if text[at] != "{":
        return scan_value(text, at)
    members: dict[str, Any] = {}
    at = _after_space(text, at + 1)
    while text[at] != "}":
        key, at = scan_value(text, _after(",", text, at) if members else at)
        if type(key) is not str:
            raise ValueError(f"expected a key before character {at}")
        members[key], at = scanner_at(key)(text, _after(":", text, at))
        at = _after_space(text, at)
    return members, at + 1
