"""The ABI's frames. In Wasm the engine reads operations and writes frames, in C."""

import struct
import sys
from typing import Any, Final

# Operations.
DESCRIBE, LOAD, APPLY, DECIDE, QUERY, STATE, SNAPSHOT, DROP = range(1, 9)
# Results.
OK, REJECTED, INVALID, PANICKED, STASHED = range(1, 6)
# Effects.
EMIT, TELL, ASK, START_TIMER, CANCEL_TIMER, DEFER_REPLY, REPLY, SPAWN, DIRECT, WATCH, UNWATCH, STOP = range(1, 13)
PUBLISH, FETCH = range(13, 15)
# Notices.
NO_NOTICE, ANSWER, ENDED, CHILD_FAILED = range(4)

HEADER: Final = struct.Struct("<BI")
_SIZE = struct.Struct("<I")

Operation = tuple[int, int, int, int, str, bytes, bytes]

if sys.platform == "wasi":
    from _wasmactor import frame as frame  # noqa: PLC0414 - this exports it.
else:

    def frame(kind: int, *fields: str | bytes | int | list[bytes]) -> bytes:
        """Write texts and bytes after their sizes, integers in 64 bits, and a list of frames after their count."""
        body = b"".join(map(_field, fields))
        return HEADER.pack(kind, len(body)) + body

    def _field(field: str | bytes | int | list[bytes]) -> bytes:
        if isinstance(field, list):
            return _SIZE.pack(len(field)) + b"".join(field)
        if isinstance(field, str | bytes):
            content = field.encode() if isinstance(field, str) else field
            return _SIZE.pack(len(content)) + content
        return struct.pack("<q", field)


def with_byte(written: bytes, last: int) -> bytes:
    """Return a frame with one more field, of one byte."""
    return HEADER.pack(written[0], len(written) - HEADER.size + 1) + written[HEADER.size :] + bytes([last])


def unpack(layout: str, data: bytes, at: int = 0) -> list[Any]:
    """Read fields by their letters: t is a text, b is bytes, and the others are struct's."""
    fields: list[Any] = []
    for letter in layout:
        if letter in "tb":
            start = at + _SIZE.size
            at = start + _SIZE.unpack_from(data, at)[0]
            fields.append(data[start:at].decode() if letter == "t" else data[start:at])
        else:
            fields += struct.unpack_from("<" + letter, data, at)
            at += struct.calcsize("<" + letter)
    return fields


def read_operation(data: bytes) -> Operation:
    handle, time, seed, name, body, context = unpack("IqQtbb", data, HEADER.size)
    return data[0], handle, time, seed, name, body, context
