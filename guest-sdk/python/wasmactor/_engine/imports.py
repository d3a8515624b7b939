"""Loading, while there are still files, what the behaviour would otherwise read at run time."""

import codecs
import contextlib
import dis
import importlib
import importlib.machinery
import importlib.util
import inspect
import linecache
import sys
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import NoReturn

_CODECS = "ascii latin-1 cp1252 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be unicode-escape"

# What the standard library imports only when one of these names is used.
_IMPORTED_BY = {"strptime": "_strptime", "most_common": "heapq", "uuid3": "hashlib", "uuid5": "hashlib"}

_IMPORT_NAME = dis.opmap["IMPORT_NAME"]


def import_what_the_interpreter_would() -> None:
    for name in ("warnings", "_pylong"):  # To show a warning, and to divide or print a very long integer.
        importlib.import_module(name)
    for name in _CODECS.split():
        codecs.lookup(name)


def advice(missing: str, entry: str) -> str:
    if f"{entry}.".startswith(f"{missing}."):
        return "correct tool.wasmactor.behaviour in pyproject.toml"
    if missing.partition(".")[0] in sys.stdlib_module_names:
        return f"a behaviour has no files, sockets, threads or C libraries, so it has no {missing}; do without it"
    return "add its package to project.dependencies in pyproject.toml"


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _import_what_functions_would(module: ModuleType, code: CodeType) -> None:
    for inner in _nested(code):
        if not inner.co_flags & inspect.CO_NEWLOCALS or _IMPORT_NAME not in inner.co_code[::2]:
            continue
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opcode == _IMPORT_NAME:
                # A function may well be ready for an import that fails, so that is left to fail at run time.
                with contextlib.suppress(ImportError):
                    __import__(step.argval, vars(module), None, names.argval, level.argval)


class _NoFiles:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> NoReturn:
        raise ModuleNotFoundError(
            f"No module named {name!r} was loaded by the build; import it at the top of your module", name=name
        )


def seal() -> None:
    """Import what the project's functions import, keep its source for tracebacks, and stop looking for files."""
    seen: set[str] = set()
    while fresh := [(name, module) for name, module in sys.modules.items() if name not in seen]:
        for name, module in fresh:
            seen.add(name)
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            if file.startswith(("/app/", "/packages/")):
                with open(file, "rb") as source:
                    text = importlib.util.decode_source(source.read())
                linecache.cache[file] = (lambda text=text: text,)
                for word, needed in _IMPORTED_BY.items():
                    if word in text:
                        importlib.import_module(needed)
                if file.startswith("/app/"):
                    _import_what_functions_would(module, compile(text, file, "exec", dont_inherit=True))
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not importlib.machinery.PathFinder]
    sys.meta_path.append(_NoFiles)
    sys.path_importer_cache.clear()
