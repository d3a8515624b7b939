"""Describing an exception by the author's own lines."""

import os.path
import traceback

# The host keeps about 2,000 bytes of a failure.
_MOST_FRAMES = 6
_MOST_MESSAGE = 500

_SDK = os.path.dirname(__file__) + os.sep


class MisuseError(Exception):
    """A mistake in what a handler returned. Its message names the handler, which is no longer on the stack."""


def describe(error: BaseException, *, causes: int = 1) -> str:
    """Return the message, first so that a cut spares it, and then the end of the traceback."""
    if isinstance(error, MisuseError):
        return str(error)
    message = "".join(traceback.format_exception_only(error)).strip()[:_MOST_MESSAGE]
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith((_SDK, "<frozen ", "<wasmactor "))
    ]
    shown = frames[-_MOST_FRAMES:]
    own = [entry for entry in frames if entry[0].f_code.co_filename.startswith("/app/")]
    if own and own[-1] not in shown:  # It failed deep inside a library.
        shown[0] = own[-1]
    lines = [message + "\n"]
    if shown:
        lines += ["Traceback (most recent call last):\n", *traceback.StackSummary.extract(iter(shown)).format()]
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause is not None and causes:
        lines += ["It followed ", describe(cause, causes=causes - 1)]
    text = "".join(lines).rstrip().replace('File "/app/', 'File "')
    return text.encode(errors="backslashreplace").decode()
