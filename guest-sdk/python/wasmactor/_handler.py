"""From a declared function to what runs it."""

import dataclasses
import inspect
import typing
from typing import Any

from wasmactor._behaviour import Declaration
from wasmactor._callback import Answer, ChildFailed, Ended
from wasmactor._codec import Codec, Mode
from wasmactor._context import Context, Envelope
from wasmactor._frames import ANSWER, CHILD_FAILED, ENDED, NO_NOTICE
from wasmactor._hints import codec_for, hints_of, open_codec
from wasmactor._json import MisfitError
from wasmactor._message import prepare
from wasmactor._names import check_name, wire_name
from wasmactor._record import Record

CALLBACKS: dict[int, type] = {ANSWER: Answer, ENDED: Ended, CHILD_FAILED: ChildFailed}

_SIGNATURES = {
    "command": "(state, command: SomeDataclass), and then a Context if it needs one",
    "event": "(state, event: SomeDataclass)",
    "query": "(state), and then a dataclass of arguments and a Context if it needs them",
}


@dataclasses.dataclass
class _NoArguments:
    pass


class Handler:
    """A decider, an applier or a query. Making one raises TypeError for a mistake in it."""

    def __init__(self, declared: Declaration) -> None:
        self.function, self.private, self.replies = declared.function, declared.private, declared.replies
        hints = hints_of(declared.function)
        message, self.takes_context = _parameters(declared, hints)
        self.takes_message = message is not _NoArguments

        if isinstance(declared.aliases, str):
            raise TypeError(f"aliases is a list; write [{declared.aliases!r}]")
        if declared.noun == "query":
            self.names = [declared.name or declared.function.__name__]
            self.replies = hints.get("return")
        else:
            self.names = [wire_name(message), *declared.aliases]
            prepare(message)
        for name in self.names:
            check_name(name)
        self.reply_codec = None if self.replies is None else open_codec(self.replies)
        if dataclasses.is_dataclass(self.replies) and isinstance(self.replies, type):
            prepare(self.replies)

        self.notice = next((kind for kind, base in CALLBACKS.items() if issubclass(message, base)), NO_NOTICE)
        mode = Mode.OPEN if declared.allow_unknown_fields else Mode.STRICT
        if self.notice:
            _check_callback(declared, message, CALLBACKS[self.notice])
            self.private = True
            self.answer_codec = open_codec(_answer_type(message))
        if self.notice or declared.noun == "event":
            mode = Mode.LENIENT  # It was written by this actor, perhaps by an earlier build.
        self.message = message
        self.codec = lossless(codec_for(message, mode))

    @property
    def place(self) -> str:
        return place_of(self.function)

    def fill(self, callback: object, context: Context) -> None:
        """Give a callback the host's news."""
        news: Envelope = context._envelope
        found: dict[str, Any] = {"code": news.code, "detail": news.detail}
        if self.notice == ENDED:
            found = {"actor": context.sender}
        elif self.notice == CHILD_FAILED:
            found["child"] = context.sender
        else:
            found["sender"] = context.sender
            try:
                if not news.code:
                    found["reply"] = self.answer_codec.decode(news.reply.decode())
            except MisfitError as misfit:  # Refusing the command instead would leave the asker waiting for ever.
                found |= {"code": "invalid_reply", "detail": str(misfit)}
        vars(callback).update(found)


def place_of(function: Any) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None:
        return repr(function)
    return f'{function.__name__} (File "{code.co_filename.removeprefix("/app/")}", line {code.co_firstlineno})'


def _parameters(declared: Declaration, hints: dict[str, Any]) -> tuple[type, bool]:
    if inspect.iscoroutinefunction(declared.function):
        raise TypeError("no turn waits, so it cannot be async; use Decision.ask and a callback")
    names = list(inspect.signature(declared.function).parameters)
    rest = [hints.get(name) for name in names[1:]]
    takes_context = declared.noun != "event" and rest[-1:] == [Context]
    if takes_context:
        rest.pop()
    if declared.noun == "query" and names and not rest:
        return _NoArguments, takes_context
    if len(rest) != 1 or not isinstance(rest[0], type):
        raise TypeError(f"it must take {_SIGNATURES[declared.noun]}")
    if not dataclasses.is_dataclass(rest[0]):
        raise TypeError(f"{rest[0].__name__} is not a dataclass; put @dataclass on it")
    return rest[0], takes_context


def old_type(function: Any) -> type:
    """Return the class that an upcaster or a migration takes."""
    if inspect.iscoroutinefunction(function):
        raise TypeError("no turn waits, so it cannot be async")
    hints = hints_of(function)
    taken = [hints.get(name) for name in inspect.signature(function).parameters]
    old = (typing.get_origin(taken[0]) or taken[0]) if len(taken) == 1 else None
    if not isinstance(old, type):
        raise TypeError("it must take one argument, whose hint is the old class")
    return old


def _check_callback(declared: Declaration, message: Any, base: type) -> None:
    if declared.noun != "command":
        raise TypeError(f"only a command can extend {base.__name__}; copy the fields that you need")
    for field in dataclasses.fields(message):
        if field.name in base.__annotations__:
            raise TypeError(f"{message.__name__}.{field.name} hides that of {base.__name__}; rename it")


def _answer_type(message: type) -> Any:
    for cls in message.__mro__:
        for base in vars(cls).get("__orig_bases__", ()):
            if typing.get_origin(base) is Answer:
                return typing.get_args(base)[0]
    return Any


def lossless(codec: Codec) -> Codec:
    for part in codec.reachable():
        if isinstance(part, Record) and part.hidden:
            raise TypeError(f"{part.cls.__name__}.{part.hidden[0]} would be lost on the wire; drop its underscore")
    return codec
