"""The purse after a rename, a change of unit and a change of state."""

from dataclasses import dataclass, field
from datetime import timedelta

from wasmactor import Behaviour, Decision, emit


@dataclass
class Pay:
    cents: int


class Paid(Pay): ...


@dataclass
class Label:
    text: str


class Labelled(Label): ...


class Pad(Label): ...


class Padded(Label): ...


@dataclass
class Purse:
    cents: int = 0
    labels: list[str] = field(default_factory=list)
    migrated: bool = False


purse = Behaviour("purse", Purse(), snapshot_version="2", keep_events=100_000, expire_after=timedelta(days=30))


@purse.decide
def pay(_: Purse, command: Pay) -> Decision:
    return emit(Paid(command.cents))


@purse.decide(aliases=["note"])
def label(_: Purse, command: Label) -> Decision:
    return emit(Labelled(command.text))


@purse.decide
def pad(_: Purse, command: Pad) -> Decision:
    return emit(Padded(command.text))


@purse.apply
def paid(state: Purse, event: Paid) -> None:
    state.cents += event.cents


@purse.apply(aliases=["noted"])
def labelled(state: Purse, event: Labelled) -> None:
    state.labels.append(event.text)


@purse.apply
def padded(state: Purse, event: Padded) -> None:
    pass


@dataclass
class PaidV1:
    euros: str


@purse.upcast("paid")
def paid_in_euros(old: PaidV1) -> Paid:
    return Paid(cents=100 * int(old.euros))


@dataclass
class RemarkV1:
    text: str


@dataclass
class PurseV1:
    euros: int = 0
    notes: list[RemarkV1] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)


@purse.migrate("1", was={RemarkV1: "Remark"})
def from_euros(old: PurseV1) -> Purse:
    return Purse(100 * old.euros, [note.text for note in old.notes], migrated=True)
