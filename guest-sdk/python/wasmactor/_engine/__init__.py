"""What the engine calls at build time. The memory that this leaves is the module, which runs with no files.

The project is at /app, its dependencies at /packages, this SDK at /sdk and the standard library at /lib.
"""

import gc
import importlib
import os
import sys

import _wasmactor

from wasmactor._behaviour import Behaviour
from wasmactor._definition import Definition
from wasmactor._engine import ambient, imports
from wasmactor._failure import describe
from wasmactor._guest import Guest


def prepare() -> bool:
    """Do all that is the same for every behaviour. wasmactord caches the result."""
    sys.set_int_max_str_digits(0)  # Fuel bounds the cost.
    ambient.follow_the_operation()
    imports.import_what_the_interpreter_would()
    gc.collect()
    return True


def load() -> bool:
    """Import the behaviour that standard input names, as module:variable, and serve it."""
    module, _, variable = os.read(0, 4096).decode().partition(":")
    sys.path[:0] = ["/app", "/app/src", "/packages"]
    try:
        behaviour = getattr(importlib.import_module(module), variable, None)
    except ModuleNotFoundError as error:
        return _fail(f"{describe(error)}\n{imports.advice(error.name or '', module)}")
    except BaseException as error:  # noqa: BLE001 - an exit at import is a failed build too.
        return _fail(describe(error))
    if not isinstance(behaviour, Behaviour):
        return _fail(
            f"{module} has no Behaviour called {variable!r}; correct tool.wasmactor.behaviour in pyproject.toml"
        )
    definition = Definition(behaviour)
    if definition.mistakes:
        return _fail("\n".join(definition.mistakes))

    imports.seal()
    ambient.route_logging()
    _wasmactor.serve(Guest(definition, ambient.log).run)
    gc.collect()
    gc.freeze()
    return True


def _fail(why: str) -> bool:
    sys.stderr.write(why + "\n")
    return False
