"""The types that are strings on the wire."""

import binascii
from datetime import date, datetime
from typing import Any

from wasmactor._scalars import Spelling


def _zoned(moment: datetime) -> datetime:
    if moment.utcoffset() is None:
        raise ValueError("it has no time zone")
    return moment


def _finite(number: Any) -> Any:
    if not number.is_finite():
        raise ValueError("it is not finite")
    return number


def spelling_of(cls: type) -> Spelling | None:
    if cls is bytes:
        return Spelling(
            "bytes, in base64",
            bytes,
            lambda text: binascii.a2b_base64(text, strict_mode=True),
            lambda value: binascii.b2a_base64(value, newline=False).decode(),
            "",
            {"contentEncoding": "base64"},
        )
    if cls is datetime:
        return Spelling(
            "a time with a zone, as in 2030-01-01T00:00:00Z",
            datetime,
            lambda text: _zoned(datetime.fromisoformat(text.upper())),
            lambda value: _zoned(value).isoformat().replace("+00:00", "Z"),
            "0001-01-01T00:00:00Z",
            {"format": "date-time"},
        )
    if cls is date:
        return Spelling("a date", date, date.fromisoformat, date.isoformat, "0001-01-01", {"format": "date"})
    # By name, so that only a behaviour that uses these pays for importing them.
    if (cls.__module__, cls.__name__) == ("uuid", "UUID"):
        return Spelling("a UUID", cls, cls, str, "0" * 32, {"format": "uuid"})
    if (cls.__module__, cls.__name__) == ("decimal", "Decimal"):
        make: Any = cls
        return Spelling(
            "a decimal in a string", cls, lambda text: _finite(make(text)), lambda v: str(_finite(v)), "0", {}
        )
    if issubclass(cls, str):
        return Spelling("a string", str, cls, str.__str__, "", {})
    return None
