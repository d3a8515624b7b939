"""Sends requests to whichever host answers."""

from __future__ import annotations

import contextlib
import os
import random
import re
import ssl
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from ._connection import Answer, Server, stop_of_call
from ._error import WasmactorError, after, may_pass, not_sent, problem_of
from ._wire import Request, duration

T = TypeVar("T")

# The pauses between rounds of the hosts double from one to the other.
LEAST_PAUSE, MOST_PAUSE = 0.05, 2.0


class Hosts:
    def __init__(
        self,
        servers: str | Sequence[str],
        token: str | Callable[[], str] | None,
        ca: str | os.PathLike[str] | ssl.SSLContext | None,
        timeout: float,
        try_timeout: float,
        traceparent: Callable[[], str | None] | None,
    ) -> None:
        tls = ca if ca is None or isinstance(ca, ssl.SSLContext) else ssl.create_default_context(cafile=ca)
        self.servers = [Server(url, tls) for url in ([servers] if isinstance(servers, str) else servers)]
        if not self.servers:
            raise ValueError("a client needs a server's URL, such as http://127.0.0.1:8080")
        if not (timeout > 0 and try_timeout > 0):
            raise ValueError("a client's time-outs must be positive")
        self.token, self.timeout, self.try_timeout, self._traceparent = token, timeout, try_timeout, traceparent
        self.current = 0
        """Which of the servers a new call tries first."""

    def send(self, request: Request) -> bytes:
        """Returns the body of a 2xx answer from any host."""
        return self.persist(request, lambda server, limit: self.attempt(server, request, limit))

    def persist(self, request: Request, attempt: Callable[[Server, float], T]) -> T:
        """Calls `attempt` with one host after another until it is settled, or there is no time for another."""
        deadline = time.monotonic() + (self.timeout if request.timeout is None else request.timeout) + request.wait
        tries, patience, stop, last = Tries(self), self.try_timeout, stop_of_call(), None
        while True:
            host, start = tries.next(), time.monotonic()
            try:
                return attempt(self.servers[host], min(patience + request.wait, deadline - start))
            except WasmactorError as error:
                last = after(error, last)
            if last.status == 0 and time.monotonic() - start >= 0.9 * patience:
                patience *= 2  # It may be the request that is slow.
            pause = None if stop.is_set() else tries.failed(host, last)
            # A try with no time to be answered would only put the outcome in doubt.
            if pause is None or deadline - time.monotonic() < pause + LEAST_PAUSE or stop.wait(pause):
                last.idempotency_key = request.headers.get("Idempotency-Key")
                raise last

    def attempt(self, server: Server, request: Request, limit: float) -> bytes:
        """Sends a request once."""
        if request.asks:  # The host's own time-out names the message, so it should come first.
            request = replace(request, query={"timeout": duration(max(limit - min(limit / 5, 1), 0.001))})
        deadline = time.monotonic() + limit
        with self.open(server, request, deadline) as answer:
            return answer.read_all(deadline)

    @contextlib.contextmanager
    def open(self, server: Server, request: Request, deadline: float) -> Iterator[Answer]:
        """Gives a 2xx answer."""
        with server.exchange(request, self._headers(request), deadline) as answer:
            if answer.response.status // 100 == 2:
                yield answer
                return
            error = problem_of(answer.read_all(deadline), request.changes, answer.response.status)
        seconds = answer.response.getheader("Retry-After", "")
        error.retry_after = float(seconds) if seconds.isdecimal() else 0
        raise error

    def _headers(self, request: Request) -> dict[str, bytes]:
        try:
            token = (self.token() if callable(self.token) else self.token or "").removeprefix("\ufeff").strip()
        except Exception as failure:
            raise not_sent(f"getting a token: {failure}") from failure
        headers = {**request.headers, "Authorization": token and f"Bearer {token}"}
        if self._traceparent and not headers.get("traceparent"):
            headers["traceparent"] = self._traceparent()
        for name, value in headers.items():
            if value and re.search(r"[\x00-\x08\n-\x1f\x7f]", value):
                raise not_sent(f"the {name} header cannot hold a control character")
        return {name: value.encode() for name, value in headers.items() if value}


class Tries:
    """Chooses the hosts of one call, and paces its repeats."""

    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts
        self._shunned: deque[int] = deque(maxlen=len(hosts.servers) - 1)  # Those that last failed this call.
        self._failures = self._untrusted = 0
        self._backoff, self._retry_after = LEAST_PAUSE, 0.0

    def next(self) -> int:
        """Returns the client's host, or the first after it that is not shunned.

        So a call comes to every host in a round, wherever other calls move the client.
        """
        host = self._hosts.current
        while host in self._shunned:
            host = (host + 1) % len(self._hosts.servers)
        return host

    def failed(self, host: int, error: WasmactorError) -> float | None:
        """Moves the client on from a host, and returns the pause before the next try, if that could help."""
        if not may_pass(error):
            return None
        hosts = len(self._hosts.servers)
        if self._hosts.current == host:  # Calls that fail together move it once.
            self._hosts.current = (host + 1) % hosts
        self._shunned.append(host)
        self._untrusted = self._untrusted + 1 if error.code == "untrusted" else 0
        if self._untrusted >= hosts:
            return None
        self._failures += 1
        self._retry_after = max(self._retry_after, error.retry_after)
        # Another host may be well, but a full mailbox or a spent quota is the same on all.
        if self._failures % hosts and error.status != 429:
            return 0
        pause = self._retry_after + self._backoff * random.uniform(0.5, 1)
        self._backoff, self._retry_after = min(2 * self._backoff, MOST_PAUSE), 0
        return pause
