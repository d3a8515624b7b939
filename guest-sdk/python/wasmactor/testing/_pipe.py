"""The conversation with `wasmactord world`, which sends this process the operations to run."""

import os
import subprocess
from typing import Any

from wasmactor._definition import Definition
from wasmactor._frames import read_operation
from wasmactor._guest import Guest
from wasmactor._json import JSON
from wasmactor._message import dump
from wasmactor.testing import _native

__tracebackhide__ = True


class RefusedError(AssertionError):
    """The host's answer to a request that it did not carry out."""

    def __init__(self, what: str, problem: dict[str, Any]) -> None:
        super().__init__(f"{what}: {problem['code']}: {problem['detail']}")
        self.problem = problem


class Pipe:
    def __init__(self) -> None:
        program = os.environ.get("WASMACTORD") or "wasmactord"
        try:
            self._host = subprocess.Popen([program, "world"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except FileNotFoundError:
            raise FileNotFoundError(f"a World needs {program}; put it on PATH, or its path in WASMACTORD") from None
        self.definitions: list[Definition] = []
        self._guests: dict[bytes, Guest] = {}

    def close(self) -> None:
        self._host.communicate()

    def request(self, do: str, **fields: object) -> JSON:
        line = dump({"do": do, **fields})
        while True:
            word, _, rest = self._exchange(line).partition(b" ")
            if word == b"ok":
                return JSON(rest.decode())
            if word == b"error":
                raise RefusedError(f"{do} {fields.get('actor', '')}".strip(), JSON(rest.decode()).decode())
            if word != b"run":
                raise ConnectionError("`wasmactord world` has ended; use a wasmactord that is as new as the SDK")
            number, instance, operation = rest.split()
            if instance not in self._guests:
                self._guests[instance] = Guest(self.definitions[int(number)], lambda _, text: print(text))
            line = _native.run(self._guests[instance], read_operation(bytes.fromhex(operation.decode()))).hex()

    def _exchange(self, line: str) -> bytes:
        requests, answers = self._host.stdin, self._host.stdout
        if requests is None or answers is None or requests.closed:
            raise ConnectionError("this World is closed; use it inside its with statement")
        requests.write(line.encode() + b"\n")
        requests.flush()
        return answers.readline()
