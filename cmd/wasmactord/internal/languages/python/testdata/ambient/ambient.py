"""What a behaviour may do that works differently in the engine than natively."""

import hashlib
import importlib
import logging
import random
import secrets
import time
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from wasmactor import Behaviour

GREETING = (Path(__file__).parent / "greeting.txt").read_text(encoding="utf-8").strip()


@dataclass
class Toggled:
    name: str


@dataclass
class State:
    names: set[str] = field(default_factory=set)


ambient = Behaviour("ambient", State())


@ambient.apply
def toggled(state: State, event: Toggled) -> None:
    state.names ^= {event.name}


@ambient.query
def order(state: State) -> list[str]:
    return list(state.names)


@ambient.query
def clocks(_: State) -> list[object]:
    return [time.time(), time.monotonic(), datetime.now(UTC), datetime.now().isoformat()]


@ambient.query
def draws(_: State) -> list[object]:
    return [random.gauss(), random.randrange(10**9), random.Random().random(), uuid.uuid4(), secrets.token_hex(4)]


@ambient.query
def library(_: State) -> list[object]:
    from fractions import Fraction  # noqa: PLC0415

    logging.getLogger(__name__).warning("%d of them", 3)
    return [
        GREETING,
        str(Fraction(2, 4)),
        Decimal("0.1") * 3,
        datetime.strptime("2030-02-03", "%Y-%m-%d").strftime("%a"),
        hashlib.sha256("\N{EURO SIGN}".encode("utf-16-le")).hexdigest()[:8],
        len(str(2**99999)),
    ]


@ambient.query
def unloaded(_: State) -> None:
    importlib.import_module("colorsys")
