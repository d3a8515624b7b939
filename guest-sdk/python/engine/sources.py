"""The parts of CPython that go into the engine."""

from pathlib import Path

# Each built-in module beyond the core's own, with its files under Modules/.
MODULES = {
    "_abc": "_abc.c",
    "_bisect": "_bisectmodule.c",
    "_blake2": "_blake2/blake2module.c _blake2/blake2?_impl.c",
    "_codecs": "_codecsmodule.c",
    "_collections": "_collectionsmodule.c",
    "_contextvars": "_contextvarsmodule.c",
    "_csv": "_csv.c",
    "_datetime": "_datetimemodule.c",
    "_decimal": "_decimal/_decimal.c _decimal/libmpdec/*.c",
    "_functools": "_functoolsmodule.c",
    "_heapq": "_heapqmodule.c",
    "_io": "_io/*.c",
    "_json": "_json.c",
    "_locale": "_localemodule.c",
    "_md5": "md5module.c _hacl/Hacl_Hash_MD5.c",
    "_opcode": "_opcode.c",
    "_operator": "_operator.c",
    "_pickle": "_pickle.c",
    "_random": "_randommodule.c",
    "_sha1": "sha1module.c _hacl/Hacl_Hash_SHA1.c",
    "_sha2": "sha2module.c _hacl/Hacl_Hash_SHA2.c",
    "_sha3": "sha3module.c _hacl/Hacl_Hash_SHA3.c",
    "_signal": "signalmodule.c",
    "_sre": "_sre/sre.c",
    "_stat": "_stat.c",
    "_struct": "_struct.c",
    "_suggestions": "_suggestions.c",
    "_sysconfig": "_sysconfig.c",
    "_thread": "_threadmodule.c",
    "_typing": "_typingmodule.c",
    "_wasmactor": "",
    "_weakref": "_weakref.c",
    "array": "arraymodule.c",
    "atexit": "atexitmodule.c",
    "binascii": "binascii.c",
    "cmath": "cmathmodule.c",
    "errno": "errnomodule.c",
    "faulthandler": "faulthandler.c",
    "itertools": "itertoolsmodule.c",
    "math": "mathmodule.c",
    "posix": "posixmodule.c",
    "time": "timemodule.c",
    "unicodedata": "unicodedata.c",
}

CORE = "Objects/*.c Parser/**/*.c Python/*.c Modules/gcmodule.c Modules/getbuildinfo.c"

# For other platforms, for generators to read, or replaced by the engine's own files.
LEFT_OUT = """
    bench*.c bytecodes.c dup2.c dynload_*.c emscripten_*.c frozen.c frozenmain.c optimizer_bytecodes.c
    winconsoleio.c
"""

# What a turn spends its time in is compiled for speed, and the rest for size.
HOT = """
    _json.c abstract.c boolobject.c call.c ceval.c classobject.c descrobject.c dictobject.c floatobject.c frame.c
    gc.c listobject.c longobject.c methodobject.c object.c obmalloc.c pyhash.c setobject.c tupleobject.c
    typeobject.c unicodeobject.c
"""

# Folders of the standard library that need a terminal, a screen or an installation.
UNUSED_LIBRARY = "test idlelib tkinter turtledemo ensurepip venv pydoc_data curses _pyrepl __pycache__"


def matches(file: Path, patterns: str) -> bool:
    return any(file.match(pattern) for pattern in patterns.split())


def c_files(cpython: Path) -> list[Path]:
    """Return the files to compile, relative to CPython's folder, in a fixed order."""
    patterns = CORE.split() + [f"Modules/{name}" for names in MODULES.values() for name in names.split()]
    found = {file.relative_to(cpython) for pattern in patterns for file in cpython.glob(pattern)}
    return sorted((file for file in found if not matches(file, LEFT_OUT)), key=Path.as_posix)


def module_table(cpython: Path) -> str:
    """Return the C source that lists the built-in modules."""
    declarations = "".join(f"extern PyObject *PyInit_{name}(void);\n" for name in MODULES)
    entries = "".join(f'{{"{name}", PyInit_{name}}},\n' for name in MODULES)
    template = (cpython / "Modules/config.c.in").read_text(encoding="utf-8")
    return template.replace("/* -- ADDMODULE MARKER 1 -- */", declarations).replace(
        "/* -- ADDMODULE MARKER 2 -- */", entries
    )
