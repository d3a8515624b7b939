"""Build the engine: `build.py WORK OUT` writes python.wasm and the standard library, lib, into OUT.

It needs only Python and pip. What is finished in WORK is kept, so a build that is interrupted goes on from there.
"""

import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sources

ZIG = "ziglang==0.15.2"
CPYTHON = "Python-3.13.5"
CPYTHON_SHA256 = "93e583f243454e6e9e4588ca2c2662206ad961659863277afcdb96801647d640"
CPYTHON_URLS = (
    "https://deb.debian.org/debian/pool/main/p/python3.13/python3.13_3.13.5.orig.tar.xz",
    "https://www.python.org/ftp/python/3.13.5/Python-3.13.5.tar.xz",
)

# The stack comes first in memory, so that overflowing it traps. wasmactord knows its size.
STACK_BYTES = 1 << 20
TARGET = ["-target", "wasm32-wasi", "-mcpu=mvp+bulk_memory+sign_ext+nontrapping_fptoint+mutable_globals"]
INCLUDES = ["wasmactor", "Include", "Include/internal", ".", "Modules/_hacl/include", "Modules/_decimal/libmpdec"]
COMPILE = [
    *("-c", "-std=c11", "-g0", "-w", "-fwrapv", "-DNDEBUG", *(f"-I{folder}" for folder in INCLUDES)),
    *("-DCONFIG_32", "-DANSI"),  # For libmpdec.
    "-Wno-int-conversion",  # WASI's clock ids are pointers.
]
LINK = [
    *("-mexec-model=reactor", "-O2", "-s", f"-Wl,-z,stack-size={STACK_BYTES}"),
    *("-lwasi-emulated-signal", "-lwasi-emulated-getpid", "-lwasi-emulated-process-clocks"),
]


def say(line: str) -> None:
    print(line, flush=True)


def run(command: list[str], folder: Path, environment: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command[:4])} ... failed:\n{(done.stdout + done.stderr).decode(errors='replace')}")


def fetch_zig(work: Path) -> Path:
    folder, partial = work / "zig", work / "zig.partial"
    if not folder.exists():
        say(f"installing the C compiler, {ZIG}, with pip")
        shutil.rmtree(partial, ignore_errors=True)
        install = ["install", "--quiet", "--no-compile", "--only-binary=:all:", "--target", str(partial), ZIG]
        run([sys.executable, "-m", "pip", *install], work)
        partial.rename(folder)
    return folder / "ziglang" / "zig"


def download_cpython() -> bytes:
    failures = []
    for url in CPYTHON_URLS:
        say(f"downloading {url}")
        try:
            with urllib.request.urlopen(url, timeout=60) as response:
                archive: bytes = response.read()
        except OSError as error:
            failures.append(f"{url}: {error}")
            continue
        if hashlib.sha256(archive).hexdigest() == CPYTHON_SHA256:
            return archive
        failures.append(f"{url}: its SHA-256 is not {CPYTHON_SHA256}")
    sys.exit("\n".join(["cannot download CPython's source; check the network, or set HTTPS_PROXY", *failures]))


def fetch_cpython(work: Path) -> Path:
    folder, partial = work / CPYTHON, work / "cpython.partial"
    if not folder.exists():
        if "xztar" not in dict(shutil.get_archive_formats()):
            sys.exit(f"{sys.executable} was built without the lzma module; install a Python that has it")
        with tarfile.open(fileobj=io.BytesIO(download_cpython())) as archive:
            archive.extraction_filter = lambda member, _: member  # The checksum vouches for it.
            archive.extractall(partial, (m for m in archive if not m.name.startswith(f"{CPYTHON}/Lib/test/")))
        (partial / CPYTHON).rename(folder)
    return folder


def build(work: Path, out: Path) -> None:
    zig, cpython = fetch_zig(work), fetch_cpython(work)
    environment = os.environ | dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(work / "zig-cache"))

    # Every path given to the compiler is relative, so that none of this machine's is in the result.
    own = cpython / "wasmactor"
    shutil.copytree(Path(__file__).parent, own, dirs_exist_ok=True)
    (own / "modules.c").write_text(sources.module_table(cpython), encoding="utf-8")
    files = sources.c_files(cpython) + sorted(file.relative_to(cpython) for file in own.glob("*.c"))

    def cc(*arguments: str) -> None:
        run([str(zig), "cc", *TARGET, *arguments], cpython, environment)

    def compile_file(file: Path) -> None:
        target, partial = cpython / file.with_suffix(".o"), file.with_suffix(".partial.o")
        if not target.exists() or file.parts[0] == own.name:
            role = "-DPy_BUILD_CORE_BUILTIN" if file.parts[0] == "Modules" else "-DPy_BUILD_CORE"
            effort = "-O2" if sources.matches(file, sources.HOT) else "-Os"
            cc(*COMPILE, role, effort, file.as_posix(), "-o", partial.as_posix())
            (cpython / partial).replace(target)

    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for done, _ in enumerate(pool.map(compile_file, files)):
            if done % 25 == 0:
                say(f"compiling CPython: {done} of {len(files)} files")
    finally:
        pool.shutdown(cancel_futures=True)

    say("linking CPython")
    cc(*(file.with_suffix(".o").as_posix() for file in files), *LINK, "-o", str(out / "python.wasm"))
    unused = shutil.ignore_patterns(*sources.UNUSED_LIBRARY.split())
    shutil.copytree(cpython / "Lib", out / "lib", ignore=unused, dirs_exist_ok=True)
    # sysconfig, and so zoneinfo, imports what CPython's own build would have recorded.
    (out / "lib/_sysconfigdata__wasi_wasm32-wasi.py").write_bytes(b'build_time_vars = {"TZPATH": ""}\n')
    shutil.copy(cpython / "LICENSE", out)


if __name__ == "__main__":
    work_folder, out_folder = (Path(argument).resolve() for argument in sys.argv[1:])
    work_folder.mkdir(parents=True, exist_ok=True)
    build(work_folder, out_folder)
