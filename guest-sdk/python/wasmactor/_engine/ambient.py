"""Making Python's own clocks, random numbers and logging those of the operation.

The host does that for time.time, datetime.now and os.urandom, and so for uuid.uuid4 and secrets.
"""

import random
import sys
import time
from typing import Any

import _wasmactor

from wasmactor._context import module_seed


class _OperationRandom(random.Random):
    """Seeds itself when an operation first uses it, since most never do."""

    _seeded_in = -1

    def _catch_up(self) -> None:
        if self._seeded_in != _wasmactor.operation_number():
            self.seed(module_seed(_wasmactor.operation_seed()))

    def seed(self, *args: Any, **kwargs: Any) -> None:
        self._seeded_in = _wasmactor.operation_number()
        super().seed(*args, **kwargs)

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._catch_up()
        super().setstate(state)

    def getstate(self) -> tuple[Any, ...]:
        self._catch_up()
        return super().getstate()

    def random(self) -> float:
        self._catch_up()
        return super().random()

    def getrandbits(self, k: int, /) -> int:
        self._catch_up()
        return super().getrandbits(k)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        self._catch_up()  # It keeps a number for its next call.
        return super().gauss(mu, sigma)


def follow_the_operation() -> None:
    generator = _OperationRandom()
    for name in random.__all__:
        if hasattr(generator, name):
            setattr(random, name, getattr(generator, name))
    vars(random)["_inst"] = generator
    # The host's monotonic clock counts for the whole instance, which would tell an actor of its neighbours.
    for name in ("monotonic", "perf_counter", "process_time"):
        setattr(time, name, time.time)
        setattr(time, f"{name}_ns", time.time_ns)


def log(level: int, line: str) -> None:
    _wasmactor.log(level, line.encode(errors="backslashreplace"))


def route_logging() -> None:
    """Send `logging` to the host's log, if the behaviour uses it and has given it no handler."""
    if "logging" not in sys.modules:
        return
    import logging  # noqa: PLC0415 - it is large, and few behaviours use it.

    class HostHandler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            log(min(max(record.levelno // 10 - 1, 0), 3), self.format(record))

    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[HostHandler()])
