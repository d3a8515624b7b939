"""Comparing values, and showing them in a failure."""

import decimal
import json
from typing import Any

from wasmactor import _frames
from wasmactor._hints import state_codec
from wasmactor._json import Numeral, quote
from wasmactor._message import dump, encode

__tracebackhide__ = True

# Each effect's method, and its fields: j is JSON, o is JSON or nothing, and the rest are those of _frames.unpack.
_EFFECTS = {
    _frames.EMIT: ("emit", "tj"),
    _frames.TELL: ("tell", "tttjq"),
    _frames.ASK: ("ask", "tttjqtj"),
    _frames.START_TIMER: ("start_timer", "ttjqqtt"),
    _frames.CANCEL_TIMER: ("cancel_timer", "t"),
    _frames.DEFER_REPLY: ("defer_reply", "q"),
    _frames.REPLY: ("reply_to", "tjtt"),
    _frames.SPAWN: ("spawn", "tttj"),
    _frames.DIRECT: ("direct", "ttB"),
    _frames.WATCH: ("watch", "tttj"),
    _frames.UNWATCH: ("unwatch", "tt"),
    _frames.STOP: ("stop", ""),
    _frames.PUBLISH: ("publish", "tjtq"),
    _frames.FETCH: ("fetch", "ttoqtj"),
}


def canonical(text: str) -> str:
    """Return one spelling for each JSON value."""
    return _spell(json.loads(text or "{}", parse_float=Numeral, parse_int=Numeral))


def _spell(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{quote(key)}:{_spell(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_spell, value)) + "]"
    if isinstance(value, Numeral):
        exact = decimal.Context(prec=len(value), Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
        number = decimal.Decimal(value).normalize(exact)
        return format(number, "f" if abs(number.adjusted()) < 30 else "e")
    return json.dumps(value, ensure_ascii=False)


def show_message(message: object) -> str:
    name, body = encode(message)
    return f"{name} {canonical(body)}"


def show_effect(effect: bytes) -> str:
    method, layout = _EFFECTS[effect[0]]
    fields = _frames.unpack(layout.replace("j", "t").replace("o", "t"), effect, _frames.HEADER.size)
    return f"{method}({', '.join(map(_show_field, layout, fields))})"


def _show_field(letter: str, field: Any) -> str:
    if letter == "o" and not field:
        return "None"
    return canonical(field) if letter in "jo" else repr(field)


def same(what: str, got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"wrong {what}\n got: {got}\nwant: {want}")


def same_json(what: str, got: str, want: object) -> None:
    same(what, canonical(got), canonical(dump(want)))


def same_state(what: str, got: str, want: object) -> None:
    same(what, canonical(got), canonical(state_codec(Any).write(want)))


def contents(value: Any, seen: dict[int, tuple[int, Any]] | None = None) -> Any:
    """Return all that pickle would keep of a value, in a form that == compares: pickles of equal values differ."""
    seen = {} if seen is None else seen
    if value is None or isinstance(value, type) or type(value) in (bool, int, float, str, bytes):
        return repr(value)
    if isinstance(value, set | frozenset):
        return sorted(repr(contents(item)) for item in value)
    if type(value) is tuple:
        return tuple(contents(item, seen) for item in value)
    if id(value) in seen:
        return seen[id(value)][0]
    seen[id(value)] = len(seen), value
    if type(value) in (list, dict):
        return [contents(item, seen) for item in (value.items() if type(value) is dict else value)]
    if callable(value) and hasattr(value, "__qualname__"):
        return value.__qualname__
    parts = value.__reduce_ex__(4)
    if isinstance(parts, str):
        return parts
    return [contents(parts[:3], seen), *(contents(list(items or ()), seen) for items in parts[3:5])]
