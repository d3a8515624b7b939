"""Running operations in this process, as the engine would."""

import random

from wasmactor._context import module_seed
from wasmactor._frames import Operation
from wasmactor._guest import Guest


def run(guest: Guest, operation: Operation) -> bytes:
    before = random.getstate()
    random.seed(module_seed(operation[3]))
    try:
        return guest.run(*operation)
    finally:
        random.setstate(before)
