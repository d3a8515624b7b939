"""Choosing, as the host does, which of an event's readers takes what was stored."""

import json
from decimal import Decimal
from typing import Any

from wasmactor._codec import Schema
from wasmactor._definition import Definition, stored_schema
from wasmactor._handler import Handler
from wasmactor._message import encode
from wasmactor._upcaster import Upcaster

__tracebackhide__ = True

_TYPES = {"null": type(None), "boolean": bool, "string": str, "number": Decimal, "array": list, "object": dict}


def operation_for(definition: Definition, event: object) -> tuple[str, str]:
    """Return the name and data of the apply that a stored event leads to. It may be of an upcaster's old class."""
    name, body = encode(event)
    known: dict[str, Handler | Upcaster] = {**definition.events, **definition.upcasters}
    meant = next((reader for reader in known.values() if reader.message is type(event)), None)
    if isinstance(meant, Upcaster):
        name = meant.event
    readers = {op: r for op, r in known.items() if (r.event if isinstance(r, Upcaster) else op) == name}
    if len(readers) < 2:
        return next(iter(readers), name), body

    data = json.loads(body, parse_int=Decimal, parse_float=Decimal)
    schemas = {op: stored_schema(reader) for op, reader in readers.items()}
    fitting = (op for exactly in (True, False) for op, s in schemas.items() if _Fit(s, exactly).holds(s, data))
    op = next(fitting, next(iter(readers)))
    if meant is not None and readers[op] is not meant:
        raise AssertionError(f"event {name} {body} would go to {readers[op].place}, and not to {meant.place}")
    return op, body


class _Fit:
    """Knows the keywords that the SDK's schemas have. Leniently, an object may lack fields or have more, not both."""

    def __init__(self, document: Schema, exactly: bool) -> None:
        self.named, self.exactly = document.get("$defs", {}), exactly

    def holds(self, schema: Schema, value: Any) -> bool:
        if "$ref" in schema:
            return self.holds(self.named[schema["$ref"].rpartition("/")[2]], value)
        if "anyOf" in schema:
            return any(self.holds(choice, value) for choice in schema["anyOf"])
        if "enum" in schema:
            return type(value) is not bool and value in schema["enum"]
        if "type" not in schema:
            return True
        kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
        if "integer" in kinds and type(value) is Decimal:
            return bool(schema["minimum"] <= value <= schema["maximum"] and value == value.to_integral_value())
        if type(value) not in map(_TYPES.get, kinds):
            return False
        if type(value) is list:
            places = schema.get("prefixItems") or [schema["items"]] * len(value)
            return len(places) == len(value) and all(map(self.holds, places, value))
        return type(value) is not dict or self._object(schema, value)

    def _object(self, schema: Schema, value: dict[str, Any]) -> bool:
        if schema["additionalProperties"] is not False:
            return all(self.holds(schema["additionalProperties"], item) for item in value.values())
        fields = schema.get("properties", {})
        faults = bool(fields.keys() - value.keys()) + bool(value.keys() - fields.keys())
        inside = all(self.holds(fields[key], value[key]) for key in fields.keys() & value.keys())
        return inside and faults <= (0 if self.exactly else 1)
