"""Write wasmactor behaviours with dataclasses and type hints.

Make a `Behaviour`, and give it deciders, appliers and queries. A decider returns a `Decision`, which starts
with `emit`, `reply`, `accept`, `reject` or `stash`. `wasmactor.testing` runs it all natively.
"""

from wasmactor._address import Address
from wasmactor._behaviour import Behaviour
from wasmactor._callback import Answer, CheckBack, ChildFailed, Ended, Verdict
from wasmactor._context import Context, Logger
from wasmactor._decision import Decision, Directive, accept, emit, reject, reply, stash
from wasmactor._json import JSON
from wasmactor._message import Named
from wasmactor._scalars import Int32, Range, UInt64

__all__ = [
    "JSON",
    "Address",
    "Answer",
    "Behaviour",
    "CheckBack",
    "ChildFailed",
    "Context",
    "Decision",
    "Directive",
    "Ended",
    "Int32",
    "Logger",
    "Named",
    "Range",
    "UInt64",
    "Verdict",
    "accept",
    "emit",
    "reject",
    "reply",
    "stash",
]
