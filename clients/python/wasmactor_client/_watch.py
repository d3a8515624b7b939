"""Follows a feed from host to host."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import replace
from typing import cast

from ._connection import Answer, stop_of_call
from ._error import WasmactorError, problem_of, unexpected
from ._hosts import LEAST_PAUSE, MOST_PAUSE, Hosts, Tries
from ._types import Entry, Frame
from ._wire import Request

MAX_LINE = 16 << 20
"""Well above the largest entry."""


def watch(
    hosts: Hosts,
    request: Request,
    implied: Mapping[str, str],
    position: str | None,
    silence: float,
    on_lost: Callable[[WasmactorError], object] | None,
) -> Generator[Frame, None, None]:
    deadline, tries, stop, began = time.monotonic() + hosts.timeout, Tries(hosts), stop_of_call(), False
    while not stop.is_set():
        host, start, connected = tries.next(), time.monotonic(), False
        request = replace(request, query={**request.query, "after": position})
        try:
            with hosts.open(hosts.servers[host], request, start + hosts.try_timeout) as answer:
                if not (kind := answer.response.getheader("Content-Type", "")).startswith("text/event-stream"):
                    raise unexpected(200, kind, "a stream of events")
                began = connected = True
                for fields in _events(answer, silence):
                    if fields.get(b"event") == b"problem":
                        raise problem_of(fields.get(b"data", b""), False)
                    position = fields[b"id"].decode() if b"id" in fields else position
                    if b"data" in fields:
                        yield Frame(position or "", _entry(fields[b"data"], implied))
                raise ConnectionError("the host ended the stream")
        except WasmactorError as error:
            if stop.is_set():
                return
            if connected and time.monotonic() - start > MOST_PAUSE:
                tries = Tries(hosts)  # A host that is shutting down ends each stream at once.
            expired = connected and error.status == 401 and callable(hosts.token)  # There may be a new one.
            pause = LEAST_PAUSE if expired else tries.failed(host, error)
            if pause is None or (not began and deadline - time.monotonic() <= pause):
                raise
            if connected and on_lost:
                on_lost(error)
        stop.wait(pause)


def _entry(data: bytes, implied: Mapping[str, str]) -> Entry:
    try:
        return cast(Entry, {**implied, **json.loads(data)})
    except (ValueError, TypeError):
        raise unexpected(200, data, "an entry") from None


def _events(answer: Answer, silence: float) -> Iterator[dict[bytes, bytes]]:
    """Parses Server-Sent Events. Only a blank line makes one count, so one cut short is sent again."""
    fields: dict[bytes, bytes] = {}
    rest = b""
    while piece := answer.read(silence):
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            name, _, value = line.removesuffix(b"\r").partition(b": ")
            if name in (b"id", b"event", b"data"):
                fields[name] = value
            elif line in (b"", b"\r"):
                yield fields
                fields = {}
        if len(rest) > MAX_LINE:
            raise unexpected(200, f"a line of over {MAX_LINE >> 20} MiB", "an entry")
