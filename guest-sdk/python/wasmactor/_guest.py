"""One instance of a behaviour: the states of some actors, and the operations on them."""

from typing import Any

from wasmactor import _snapshot
from wasmactor._context import Context, LogSink
from wasmactor._decision import COMES_BACK, DEFERS, EVENT, REFUSES, REPLIES, Decision
from wasmactor._definition import Definition
from wasmactor._failure import MisuseError, describe
from wasmactor._frames import APPLY, DECIDE, DESCRIBE, DROP, INVALID, LOAD, OK, PANICKED, QUERY, SNAPSHOT, STATE, frame
from wasmactor._handler import CALLBACKS, Handler
from wasmactor._json import MisfitError
from wasmactor._message import dump
from wasmactor._upcaster import Upcaster

_DONE = frame(OK, b"", [])


class _InvalidError(Exception):
    """An operation with an unknown name or handle, or data that does not decode."""


class Guest:
    def __init__(self, definition: Definition, log: LogSink) -> None:
        self.definition = definition
        self.log = log
        self.states: dict[int, Any] = {}

    def run(self, kind: int, handle: int, time: int, seed: int, name: str, data: bytes, context: bytes) -> bytes:
        """Carry out an operation, and return its result's frame."""
        definition = self.definition
        try:
            if kind == APPLY:
                if name in definition.upcasters:
                    return self._upcast(definition.upcasters[name], handle, data)
                handler, event = self._read(definition.events, "event", handle, name, data)
                # An applier that fails may have changed the state half way, so it is lost.
                state = self.states.pop(handle)
                following = handler.function(state, event)
                if following is not None and not isinstance(following, definition.state_type):
                    wanted, found = definition.state_type.__name__, type(following).__name__
                    raise MisuseError(f"{handler.place} returned a {found}; return the next {wanted}, or None")
                self.states[handle] = state if following is None else following
                return _DONE
            if kind == DECIDE:
                handler, command = self._read(definition.commands, "command", handle, name, data)
                if handler.takes_context or handler.notice:
                    decision = self._call(handler, handle, command, Context(context, time, seed, self.log))
                else:
                    decision = handler.function(self.states[handle], command)
                return self._result(handler, decision)
            if kind == QUERY:
                handler, arguments = self._read(definition.queries, "query", handle, name, data)
                found = self._call(handler, handle, arguments, Context(context, time, seed, self.log))
                return self._answer(handler, found)
            return self._manage(kind, handle, name, data)
        except _InvalidError as invalid:
            return frame(INVALID, str(invalid).encode(errors="backslashreplace"))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # noqa: BLE001 - whatever a handler raises fails only its turn.
            return frame(PANICKED, describe(error))

    def _read(self, table: dict[str, Handler], noun: str, handle: int, name: str, data: bytes) -> tuple[Handler, Any]:
        if handle not in self.states:
            raise _not_loaded(handle)
        handler = table.get(name)
        if handler is None:
            raise _InvalidError(f'unknown {noun} "{name}"; this behaviour has [{" ".join(table)}]')
        try:
            return handler, handler.codec.decode(data.decode())
        except (MisfitError, UnicodeDecodeError) as misfit:
            raise _InvalidError(f'{noun} "{name}": {misfit}') from None

    def _upcast(self, upcaster: Upcaster, handle: int, data: bytes) -> bytes:
        if handle not in self.states:
            raise _not_loaded(handle)
        try:
            old = upcaster.codec.decode(data.decode())
        except (MisfitError, UnicodeDecodeError) as misfit:
            raise _InvalidError(f'event "{upcaster.event}", as {upcaster.message.__name__}: {misfit}') from None
        for name, body in upcaster.convert(old):
            if (result := self.run(APPLY, handle, 0, 0, name, body.encode(), b"")) != _DONE:
                return result
        return _DONE

    def _load(self, version: str, snapshot: bytes) -> object:
        migrations = self.definition.migrations
        if version and version not in migrations:
            raise _InvalidError(
                f'unknown snapshot version "{version}"; this behaviour migrates [{" ".join(migrations)}]'
            )
        try:
            if not version:
                return _snapshot.restore(snapshot or self.definition.initial)
            old = migrations[version].restore(version, snapshot)
        except Exception as error:
            raise _InvalidError(f"the snapshot cannot be read: {error!r}") from error
        return migrations[version].convert(old)

    def _call(self, handler: Handler, handle: int, message: object, context: Context) -> Any:
        if handler.notice:
            if context._envelope.notice != handler.notice:
                base = CALLBACKS[handler.notice].__name__
                raise _InvalidError(f'command "{handler.names[0]}" extends {base}, so only the host can deliver it')
            handler.fill(message, context)
        arguments = [message] * handler.takes_message + [context] * handler.takes_context
        return handler.function(self.states[handle], *arguments)

    def _answer(self, handler: Handler, found: object) -> bytes:
        try:
            return frame(OK, handler.reply_codec.write(found) if handler.reply_codec else dump(found), [])
        except (MisfitError, UnicodeEncodeError) as misfit:
            raise MisuseError(f"{handler.place}: cannot encode its result: {misfit}") from None

    def _result(self, handler: Handler, decision: object) -> bytes:
        if type(decision) is not Decision:
            raise MisuseError(f"{handler.place} returned {decision!r:.60}; return a Decision, such as accept()")
        effects: list[bytes] = []
        reply, answers, step = "", 0, decision._last
        while step is not None:
            step, role, effect, detail = step
            if role == EVENT:
                if detail not in self.definition.events:
                    raise MisuseError(f'{handler.place}: event "{detail}" is never applied; add an applier for it')
            elif role == REPLIES:
                replied, reply = detail
                if replied is not handler.replies and handler.reply_codec is not None:
                    _check_reply(handler, replied, reply)
                answers += 1
                continue
            elif role == COMES_BACK:
                self._check_callback(handler, *detail)
            elif role == DEFERS:
                answers += 1
            elif role == REFUSES:
                if effects or answers:
                    raise MisuseError(f"{handler.place}: nothing can follow reject or stash; start from emit or accept")
                return effect
            effects.append(effect)
        if answers > 1:
            raise MisuseError(f"{handler.place}: a decision may have one reply or one defer_reply; remove the others")
        effects.reverse()
        try:
            return frame(OK, reply, effects)
        except UnicodeEncodeError as error:
            raise MisuseError(f"{handler.place}: cannot encode its reply: {error}") from None

    def _check_callback(self, handler: Handler, name: str, notice: int) -> None:
        receiver = self.definition.commands.get(name)
        if receiver is None:
            problem = "would come back to no handler; add a decider for it"
        elif receiver.notice == notice:
            return
        elif notice:
            problem = f"must extend {CALLBACKS[notice].__name__} to be this effect's callback"
        else:
            problem = f"extends {CALLBACKS[receiver.notice].__name__}, so a timer cannot deliver it; use another"
        raise MisuseError(f'{handler.place}: command "{name}" {problem}')

    def _manage(self, kind: int, handle: int, name: str, data: bytes) -> bytes:
        definition = self.definition
        if definition.mistakes:
            raise MisuseError("\n".join(definition.mistakes))
        if kind == LOAD:
            self.states[handle] = self._load(name, data)
        elif kind == DROP:
            self.states.pop(handle, None)
        elif kind in (STATE, SNAPSHOT):
            if handle not in self.states:
                raise _not_loaded(handle)
            state = self.states[handle]
            try:
                return frame(OK, definition.state_codec.write(state) if kind == STATE else _snapshot.save(state), [])
            except MisfitError as misfit:
                raise MisuseError(f"cannot encode the state: {misfit}") from None
        elif kind == DESCRIBE:
            return frame(OK, dump(definition.manifest()), [])
        else:
            raise _InvalidError(f"unknown operation {kind}; rebuild with a newer SDK")
        return _DONE


def _not_loaded(handle: int) -> _InvalidError:
    return _InvalidError(f"handle {handle} holds no state; load it first")


def _check_reply(handler: Handler, replied: type, text: str) -> None:
    """Check a reply whose class is not the declared one, as that of a list never is, by its JSON."""
    try:
        if handler.reply_codec is not None:
            handler.reply_codec.decode(text)
    except MisfitError as misfit:
        raise MisuseError(f"{handler.place}: its reply, a {replied.__name__}, is not as declared: {misfit}") from None
