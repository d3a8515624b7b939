"""The purse as it first was."""

from dataclasses import dataclass, field

from wasmactor import Behaviour, Decision, emit


@dataclass
class Pay:
    euros: int


@dataclass
class Paid:
    euros: str


@dataclass
class Note:
    text: str


class Noted(Note): ...


class Pad(Note): ...


class Padded(Note): ...


@dataclass
class Remark:
    text: str


@dataclass
class Purse:
    euros: int = 0
    notes: list[Remark] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)  # The engine pickles a set in its own way.


purse = Behaviour("purse", Purse(), snapshot_version="1")


@purse.decide
def pay(_: Purse, command: Pay) -> Decision:
    return emit(Paid(str(command.euros)))


@purse.decide
def note(_: Purse, command: Note) -> Decision:
    return emit(Noted(command.text))


@purse.decide
def pad(_: Purse, command: Pad) -> Decision:
    return emit(Padded(command.text))


@purse.apply
def paid(state: Purse, event: Paid) -> None:
    state.euros += int(event.euros)


@purse.apply
def noted(state: Purse, event: Noted) -> None:
    state.notes.append(Remark(event.text))
    state._seen.add(event.text)


@purse.apply
def padded(state: Purse, event: Padded) -> None:
    pass
