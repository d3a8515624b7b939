"""What every type's codec does."""

import enum
from collections.abc import Sequence
from typing import Any

from wasmactor._json import MisfitError, Numeral, parse, scan_signed, scan_value

Schema = dict[str, Any]

# Stands for a member that an object does not have.
ABSENT: Any = object()

_KINDS = {str: "a string", int: "a number", Numeral: "a number", bool: "a boolean", list: "an array", dict: "an object"}


class Mode(enum.Enum):
    STRICT = "unknown fields are refused"
    OPEN = "unknown fields are ignored"
    LENIENT = "unknown fields are ignored, and missing ones are zero"
    STATE = "as STRICT, but integers have no bounds: what an applier has left must be readable"


class Definitions:
    """The types that a schema has to name, because they hold themselves."""

    def __init__(self, as_written: bool) -> None:
        self.as_written = as_written
        self.open: list[Codec] = []
        self.named: dict[Codec, str] = {}
        self.schemas: dict[str, Schema] = {}


class Codec:
    """Reads, writes and describes the values of one type."""

    expected = "a value"
    # Source for generated code, about the value `{0}`: when it needs no `read` or `write`, and then its JSON.
    plain_if = ""
    plain_text = ""
    parts: Sequence["Codec"] = ()
    # Whether a JSON is somewhere inside, so that `scan` must be used.
    keeps_text = False
    # Whether a float is somewhere inside, so that -0 must not be scanned as an int.
    keeps_sign = False

    def __init__(self, mode: Mode) -> None:
        self.lenient = mode is Mode.LENIENT

    def decode(self, text: str) -> Any:
        return self.read(parse(text, self.scan if self.keeps_text or self.keeps_sign else scan_value))

    def scan(self, text: str, at: int) -> tuple[Any, int]:
        return scan_signed(text, at) if self.keeps_sign else scan_value(text, at)

    def read(self, found: Any) -> Any:
        """Turn what was scanned into a value of the type."""
        raise NotImplementedError

    def write(self, value: Any) -> str:
        raise NotImplementedError

    def zero(self) -> Any:
        raise NotImplementedError

    def schema(self, definitions: Definitions) -> Schema:
        raise NotImplementedError

    def otherwise(self, found: Any) -> Any:
        """Deal with what `read` cannot."""
        if self.lenient and (found is ABSENT or found is None):
            return self.zero()
        if found is ABSENT:
            raise MisfitError("it is missing")
        raise MisfitError(f"expected {self.expected}, found {_KINDS.get(type(found), 'null')}")

    def unwritable(self, value: object) -> MisfitError:
        return MisfitError(f"expected {self.expected}, found {type(value).__name__} {value!r:.60}")

    def reachable(self) -> list["Codec"]:
        """Return this codec and all those inside it."""
        found = [self]
        for codec in found:
            found.extend(part for part in dict.fromkeys(codec.parts) if part not in found)
        return found

    def document(self, *, as_written: bool = False) -> Schema:
        """Return a self-contained JSON Schema. As it is written, a value has even the fields that are optional."""
        definitions = Definitions(as_written)
        schema = self.schema(definitions)
        return {**schema, "$defs": definitions.schemas} if definitions.schemas else schema
