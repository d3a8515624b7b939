"""Upcasters, snapshot migrations, and the schemas that the host chooses by."""

import sys
import types
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import pytest

from wasmactor import Behaviour, Named, _frames, _snapshot
from wasmactor._definition import Definition
from wasmactor._guest import Guest
from wasmactor.testing import given, given_state


@dataclass
class Paid:
    cents: int
    note: str | None = None


@dataclass
class PaidV1:
    euros: int


@dataclass
class PaidV2:
    cents: int


@dataclass
class PaidInParts:
    parts: list[PaidV1]


@dataclass
class Till:
    paid: list[Paid] = field(default_factory=list)


@dataclass
class TillV1:
    euros: int


def till(**settings: Any) -> Behaviour[Till]:
    behaviour = Behaviour("till", Till(), **settings)

    @behaviour.upcast("paid")
    def in_euros(old: PaidV1) -> Paid:
        return Paid(old.euros * 100, "euros")

    @behaviour.apply
    def paid(state: Till, event: Paid) -> None:
        state.paid.append(event)

    @behaviour.upcast("paid")
    def with_no_note(old: PaidV2) -> Paid:
        return Paid(old.cents, "plain")

    @behaviour.upcast
    def in_parts(old: PaidInParts) -> list[Paid]:
        return [in_euros(part) for part in old.parts]

    return behaviour


def run(guest: Guest, kind: int, name: str = "", data: bytes = b"") -> tuple[int, bytes]:
    result = guest.run(kind, 0, 0, 0, name, data, b"")
    return result[0], _frames.unpack("b", result, _frames.HEADER.size)[0]


@pytest.mark.parametrize(
    ("stored", "want"),
    [
        (Paid(1), [Paid(1)]),
        (PaidV1(2), [Paid(200, "euros")]),
        (PaidV2(3), [Paid(3, "plain")]),
        (Named("paid", {"euros": 4, "gone": True}), [Paid(400, "euros")]),
        (Named("paid", {"cents": 5, "note": "n", "gone": True}), [Paid(5, "n")]),
        (PaidInParts([PaidV1(6), PaidV1(7)]), [Paid(600, "euros"), Paid(700, "euros")]),
        (PaidInParts([]), []),
    ],
)
def test_a_stored_event_goes_to_the_reader_that_it_fits(stored: object, want: list[Paid]) -> None:
    given(till(), stored).state(Till(want))


def test_an_events_schema_has_every_field_that_is_written() -> None:
    manifest = Definition(till(keep_events=100, expire_after=timedelta(days=1))).manifest()
    schema = manifest["events"]["paid"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (["cents", "note"], False)
    assert [(u["event"], u["as"], u["schema"]["required"]) for u in manifest["upcasters"]] == [
        ("paid", "paid@1", ["euros"]),
        ("paid", "paid@2", ["cents"]),
        ("paid_in_parts", "paid_in_parts@1", ["parts"]),
    ]
    assert manifest["defaults"] == {"keep_events": 100, "expire_after": "86400000ms"}


@pytest.mark.parametrize(
    ("stored", "complaint"),
    [
        (Named("paid", {"cents": "1"}), 'is invalid: event "paid": cents: expected an integer'),
        (Named("paid_in_parts", {"parts": [{"euros": 0.5}]}), r"is invalid: .*parts\[0\].euros: "),
        (PaidV1(2**62), "panicked: in_euros .* cents: it must be from"),
    ],
)
def test_an_event_that_cannot_be_read_names_its_field(stored: object, complaint: str) -> None:
    with pytest.raises(AssertionError, match=complaint):
        given(till(), stored)


@pytest.mark.parametrize(
    ("returned", "complaint"), [(None, "must return a current event"), (PaidV1(1), "never applied")]
)
def test_an_upcaster_must_return_current_events(returned: object, complaint: str) -> None:
    behaviour = till()

    @behaviour.upcast("gone")
    def gone(_: TillV1) -> Any:
        return returned

    with pytest.raises(AssertionError, match=complaint):
        given(behaviour, TillV1(1))


def test_the_kit_says_when_the_host_would_choose_another_reader() -> None:
    @dataclass
    class PaidV0:
        euros: float

    behaviour = till()

    @behaviour.upcast("paid")
    def in_fractions(old: PaidV0) -> Paid:
        return Paid(round(old.euros * 100))

    given(behaviour, PaidV0(1.5)).state(Till([Paid(150)]))
    with pytest.raises(AssertionError, match=r"would go to in_euros .* not to in_fractions"):
        given(behaviour, PaidV0(1.0))


def test_mistakes_in_upgrades_are_reported() -> None:
    behaviour = till(snapshot_version="2", expire_after=timedelta(0))

    @behaviour.migrate("2")
    def own(old: Till) -> Till: ...
    @behaviour.migrate("1")
    def once(old: TillV1) -> Till: ...
    @behaviour.migrate("1")
    def twice(old: TillV1) -> Till: ...
    @behaviour.upcast("paid")
    def shadowed(old: Paid) -> Paid: ...
    @behaviour.upcast("paid")
    def untyped(old) -> Paid: ...
    @behaviour.upcast("paid")
    def stale(old: TillV1) -> PaidV1: ...

    wanted = (
        "(?s)expire_after.*own snapshots.*already read, by once.*never run, since paid.*one argument.*never applied"
    )
    with pytest.raises(AssertionError, match=wanted):
        given(behaviour)


def test_the_kit_starts_from_an_old_state() -> None:
    behaviour, opening = till(snapshot_version="2"), [Paid(1)]

    @behaviour.migrate("1")
    def from_euros(old: TillV1) -> Till:
        return Till(opening) if old.euros else None

    given_state(behaviour, "1", TillV1(1), PaidV1(2)).state(Till([Paid(1), Paid(200, "euros")]))
    assert opening == [Paid(1)], "actors share what the migration returned"
    with pytest.raises(AssertionError, match=r"from_euros .* returned a NoneType; return a Till"):
        given_state(behaviour, "1", TillV1(0))
    with pytest.raises(AssertionError, match="no migration from '0' takes a TillV1"):
        given_state(behaviour, "0", TillV1(1))


CLASSES = """
import enum
from dataclasses import dataclass, field
from wasmactor import Behaviour

class Size{v}(enum.Enum):
    SMALL = "s"

@dataclass
class Item{v}:
    @dataclass
    class Label:
        text: str
    size: Size{v}
    other: Size{v} | None
    label: "Item{v}.Label"
    parts: list["Item{v}"]

@dataclass
class Cart{root}:
    items: dict[str, Item{v}] = field(default_factory=dict)
    _seen: set[int] = field(default_factory=set)
"""

FIRST = """
behaviour = Behaviour("cart", Cart(), snapshot_version="1")
state = Cart({"tea": Item(Size.SMALL, None, Item.Label("green"), [])}, {7})
"""

SECOND = """
@dataclass
class Item:
    name: str

@dataclass
class {state}:
    seen: list[str] = field(default_factory=list)

behaviour = Behaviour("cart", {state}(), snapshot_version="2")

@behaviour.migrate({version!r}, was={{ItemV1: "Item", SizeV1: "shop:Size"}})
def from_1(old: Cart{root}) -> {state}:
    tea = old.items["tea"]
    return {state}([type(tea).__name__, str(tea.size), type(tea.label).__qualname__, str(old._seen)])
"""

FUTURE = "from __future__ import annotations"


@pytest.fixture
def shop(monkeypatch: pytest.MonkeyPatch) -> Callable[[str], Any]:
    """Makes source the module `shop`, as a build of it would."""

    def load(source: str) -> Any:
        module = types.ModuleType("shop")
        monkeypatch.setitem(sys.modules, "shop", module)
        exec(source, vars(module))  # noqa: S102
        return module

    return load


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(("root", "state"), [("V1", "Cart"), ("", "CartV2")])
@pytest.mark.parametrize("head", ["", FUTURE])
def test_a_migration_reads_what_the_earlier_build_wrote(
    shop: Callable[[str], Any], head: str, root: str, state: str, whole: bool
) -> None:
    first = shop(head + CLASSES.format(v="", root="") + FIRST)
    text, snapshot = Definition(first.behaviour).manifest()["snapshot_version"], _snapshot.save(first.state)

    second = SECOND.format(root=root, state=state, version=text if whole else "1")
    definition = Definition(shop(head + CLASSES.format(v="V1", root=root) + second).behaviour)
    assert text in definition.manifest()["snapshot_migrations"], definition.mistakes
    guest = Guest(definition, print)
    assert run(guest, _frames.LOAD, text, snapshot) == (_frames.OK, b"")
    assert run(guest, _frames.STATE)[1] == b'{"seen":["ItemV1","SizeV1.SMALL","ItemV1.Label","{7}"]}'
    for name, data in [("0+py00000000", snapshot), (text, b"torn"), (text, _snapshot.save([]))]:
        assert run(guest, _frames.LOAD, name, data)[0] == _frames.INVALID


def test_the_snapshot_version_is_that_of_the_released_sdk(shop: Callable[[str], Any]) -> None:
    first = shop(FUTURE + CLASSES.format(v="", root="") + FIRST)
    assert Definition(first.behaviour).manifest()["snapshot_version"] == "1+pyb5de730a"
