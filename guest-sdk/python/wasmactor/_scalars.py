"""Codecs for values that hold no others."""

import enum
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from wasmactor._codec import ABSENT, Codec, Definitions, Mode, Schema
from wasmactor._json import JSON, MisfitError, Numeral, quote, scan_raw


@dataclass(frozen=True)
class Range:
    """The bounds of an integer, as in `Annotated[int, Range(1, 10)]`. A plain int has those of 64 signed bits."""

    minimum: int = -(2**63)
    maximum: int = 2**63 - 1


Int32 = Annotated[int, Range(-(2**31), 2**31 - 1)]
UInt64 = Annotated[int, Range(0, 2**64 - 1)]

_NUMERAL = re.compile(r"(-?)(\d+)\.?(\d*)[eE]?(.*)")
# No power of ten beyond this is worked out: a few bytes could ask for one that fills memory.
_MOST_DIGITS = 400


def _whole(numeral: str) -> int:
    sign, whole, fraction, exponent = _NUMERAL.findall(numeral)[0]
    padded = (whole + fraction).rstrip("0")
    digits = padded.lstrip("0")
    if not digits:
        return 0
    if len(exponent) < _MOST_DIGITS and len(digits) < _MOST_DIGITS:
        shift = int(exponent or 0) + len(whole) - len(padded)
        if 0 <= shift < _MOST_DIGITS:
            return int(sign + digits + "0" * shift)
    raise MisfitError(f"{numeral:.40} is not an integer in range")


class Integer(Codec):
    expected = "an integer"
    plain_text = "{0}"

    def __init__(self, mode: Mode, bounds: Range) -> None:
        super().__init__(mode)
        self.bounds = bounds
        self.plain_if = f"type({{0}}) is int and {bounds.minimum} <= {{0}} <= {bounds.maximum}"

    def _bounded(self, number: int) -> int:
        if not self.bounds.minimum <= number <= self.bounds.maximum:
            raise MisfitError(f"it must be from {self.bounds.minimum} to {self.bounds.maximum}")
        return number

    def read(self, found: Any) -> Any:
        if type(found) is Numeral:
            found = _whole(found)
        return self._bounded(found) if type(found) is int else self.otherwise(found)

    def write(self, value: Any) -> str:
        if not isinstance(value, int):
            raise self.unwritable(value)
        return str(self._bounded(int(value)))

    def zero(self) -> int:
        return min(max(0, self.bounds.minimum), self.bounds.maximum)

    def schema(self, definitions: Definitions) -> Schema:
        return {"type": "integer", "minimum": self.bounds.minimum, "maximum": self.bounds.maximum}


class Unbounded(Integer):
    """An integer of the state, which is written whatever its size."""

    def __init__(self, mode: Mode, bounds: Range) -> None:
        super().__init__(mode, bounds)
        self.plain_if = "type({0}) is int"

    def _bounded(self, number: int) -> int:
        return number

    def schema(self, definitions: Definitions) -> Schema:
        return {"type": "integer"}


def finite(number: int | str) -> float:
    value = float(str(number))
    if not math.isfinite(value):
        raise MisfitError("it is too large for a float")
    return value


class Float(Codec):
    expected = "a finite number"

    def read(self, found: Any) -> Any:
        return finite(found) if type(found) in (int, Numeral) else self.otherwise(found)

    def write(self, value: Any) -> str:
        if not isinstance(value, int | float) or not math.isfinite(value):
            raise self.unwritable(value)
        return repr(float(value))

    def zero(self) -> float:
        return 0.0

    def schema(self, definitions: Definitions) -> Schema:
        return {"type": "number"}


class Boolean(Codec):
    expected = "a boolean"

    def read(self, found: Any) -> Any:
        return found if type(found) is bool else self.otherwise(found)

    def write(self, value: Any) -> str:
        if type(value) is not bool:
            raise self.unwritable(value)
        return "true" if value else "false"

    def zero(self) -> bool:
        return False

    def schema(self, definitions: Definitions) -> Schema:
        return {"type": "boolean"}


class String(Codec):
    expected = "a string"
    plain_if = "type({0}) is str"
    plain_text = "quote({0})"

    def read(self, found: Any) -> Any:
        return found if type(found) is str else self.otherwise(found)

    def write(self, value: Any) -> str:
        if not isinstance(value, str):
            raise self.unwritable(value)
        return quote(value)

    def zero(self) -> str:
        return ""

    def schema(self, definitions: Definitions) -> Schema:
        return {"type": "string"}


@dataclass(frozen=True)
class Spelling:
    """How a type is written as a string."""

    expected: str
    accepts: type
    parse: Callable[[str], Any]
    format: Callable[[Any], str]
    zero: str
    keywords: Schema


class Spelled(Codec):
    def __init__(self, mode: Mode, spelling: Spelling) -> None:
        super().__init__(mode)
        self.spelling, self.expected = spelling, spelling.expected

    def read(self, found: Any) -> Any:
        if type(found) is not str:
            return self.otherwise(found)
        try:
            return self.spelling.parse(found)
        except (ValueError, ArithmeticError):
            raise MisfitError(f"expected {self.expected}, found {quote(found[:60])}") from None

    def write(self, value: Any) -> str:
        if not isinstance(value, self.spelling.accepts):
            raise self.unwritable(value)
        try:
            return quote(self.spelling.format(value))
        except ValueError:
            raise self.unwritable(value) from None

    def zero(self) -> Any:
        return self.spelling.parse(self.spelling.zero)

    def schema(self, definitions: Definitions) -> Schema:
        return {"type": "string", **self.spelling.keywords}


class Choice(Codec):
    """An Enum or a Literal."""

    def __init__(self, mode: Mode, options: Iterable[Any]) -> None:
        super().__init__(mode)
        self.options = {option.value if isinstance(option, enum.Enum) else option: option for option in options}
        if not self.options or any(type(value) not in (str, int) for value in self.options):
            raise TypeError("an Enum or a Literal needs values, all strings or integers")
        self.texts = {option: quote(v) if type(v) is str else str(v) for v, option in self.options.items()}
        self.expected = f"one of {', '.join(self.texts.values())}"

    def read(self, found: Any) -> Any:
        if type(found) is Numeral:
            found = _whole(found)
        if type(found) not in (str, int):
            return self.otherwise(found)
        if found not in self.options:
            raise MisfitError(f"expected {self.expected}, found {found!r:.60}")
        return self.options[found]

    def write(self, value: Any) -> str:
        try:
            return self.texts[value]
        except (KeyError, TypeError):
            raise self.unwritable(value) from None

    def zero(self) -> Any:
        return next(iter(self.texts))

    def schema(self, definitions: Definitions) -> Schema:
        return {"enum": list(self.options)}


class Null(Codec):
    expected = "null"

    def read(self, found: Any) -> Any:
        return None if found is None else self.otherwise(found)

    def write(self, value: Any) -> str:
        if value is not None:
            raise self.unwritable(value)
        return "null"

    def zero(self) -> None:
        return None

    def schema(self, definitions: Definitions) -> Schema:
        return {"type": "null"}


class Raw(Codec):
    expected = "a JSON, such as JSON.of(value)"
    keeps_text = True

    def scan(self, text: str, at: int) -> tuple[Any, int]:
        return scan_raw(text, at)

    def read(self, found: Any) -> Any:
        return self.otherwise(found) if found is ABSENT else found

    def write(self, value: Any) -> str:
        if not isinstance(value, JSON):
            raise self.unwritable(value)
        return value.text

    def zero(self) -> JSON:
        return JSON()

    def schema(self, definitions: Definitions) -> Schema:
        return {}
