"""Types on the wire."""

import enum
import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from random import Random
from typing import Annotated, Any, Literal
from uuid import UUID

import pytest

from wasmactor import JSON, Address, Int32, Range, UInt64
from wasmactor._codec import Mode
from wasmactor._hints import codec_for
from wasmactor._message import dump
from wasmactor._names import wire_name


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


@dataclass
class Tree:
    label: JSON
    children: list["Tree"]


@dataclass(frozen=True, kw_only=True, slots=True)
class Everything:
    signed: int
    unsigned: UInt64
    real: float
    flag: bool
    from_: str
    blob: bytes
    moment: datetime
    day: date
    price: Decimal
    token: UUID
    to: Address
    colour: Colour
    size: Literal["s", "m", 3]
    pair: tuple[int, JSON]
    tags: frozenset[str]
    counts: dict[int, list[Int32]]
    letters: Counter[str]
    groups: defaultdict[Colour, tuple[str, ...]]
    tree: Tree | None
    anything: Any = field(metadata={"wire_name": "{'any\"}"})


@dataclass
class Line:
    qty: Annotated[int, Range(1, 9)]
    note: str = "none"


@dataclass
class Basket:
    lines: list[Line]


def text(r: Random) -> str:
    return "".join(r.choices('a "\\/\0\n\u2028é漢🦀,:[]{}', k=r.randrange(8)))


def integer(r: Random) -> int:
    return r.choice([0, -(2**63), 2**63 - 1, 2**53 + 1, r.randrange(-(2**63), 2**63)])


def tokens(r: Random, depth: int = 0) -> list[str]:
    """Return the pieces of a JSON value, between which white space may go."""
    kind = r.randrange(4 if depth < 3 else 2)
    if kind == 0:
        return [r.choice(["null", "true", "-0", "1.0", "1E400", "0.1234567890123456789012345", "9" * 5000])]
    if kind == 1:
        return [json.dumps(text(r), ensure_ascii=r.random() < 0.5)]
    inside = []
    for i in range(r.randrange(4)):
        inside += [","] * (i > 0) + [json.dumps(text(r)), ":"] * (kind == 3) + tokens(r, depth + 1)
    return ["{", *inside, "}"] if kind == 3 else ["[", *inside, "]"]


def tree(r: Random, depth: int = 0) -> Tree:
    return Tree(JSON("".join(tokens(r))), [tree(r, depth + 1) for _ in range(r.randrange(3 - depth))])


def everything(r: Random) -> Everything:
    return Everything(
        signed=integer(r),
        unsigned=integer(r) + 2**63,
        real=r.uniform(-1, 1) * 10.0 ** r.randrange(-300, 300),
        flag=r.random() < 0.5,
        from_=text(r),
        blob=r.randbytes(r.randrange(9)),
        moment=datetime(2030, 1, 1, tzinfo=UTC) + timedelta(microseconds=r.randrange(10**15)),
        day=date.fromordinal(r.randrange(1, 10**6)),
        price=Decimal(integer(r)).scaleb(-2),
        token=UUID(int=r.getrandbits(128)),
        to=Address.of("a", text(r)),
        colour=r.choice(list(Colour)),
        size=r.choice(["s", "m", 3]),
        pair=(integer(r), JSON("".join(tokens(r)))),
        tags=frozenset(text(r) for _ in range(3)),
        counts={integer(r): [r.randrange(99)] for _ in range(2)},
        letters=Counter(text(r)),
        groups=defaultdict(tuple, {Colour.BLUE: tuple(text(r))}),
        tree=r.choice([None, tree(r)]),
        anything=r.choice([None, 2**70, [1.5, {text(r): True}]]),
    )


@pytest.mark.parametrize("mode", Mode)
def test_every_value_comes_back(mode: Mode) -> None:
    codec = codec_for(Everything, mode)
    for seed in range(150):
        value = everything(Random(seed))
        assert codec.decode(dump(value)) == value, f"seed {seed}"


def test_raw_json_loses_only_its_white_space() -> None:
    codec = codec_for(Tree, Mode.STRICT)
    for seed in range(300):
        r = Random(seed)
        label = tokens(r)
        pieces = ["{", '"children"', ":", "[", "]", ",", '"l\\u0061bel"', ":", *label, "}"]
        spaced = "".join(r.choice(["", " ", "\r\n\t"]) + piece for piece in pieces)
        assert codec.decode(spaced).label.text == "".join(label), f"seed {seed}"


def test_damaged_text_is_refused_exactly_when_it_is_not_json() -> None:
    codec, whole = codec_for(dict[str, list[JSON]], Mode.STRICT), '{"a":[1,{"b":[]}],"c":[]}'
    for at in range(len(whole)):
        for damaged in (whole[:at] + whole[at + 1 :], whole[:at] + "," + whole[at:], whole[: at + 1]):
            try:
                want = json.loads(damaged)
            except ValueError:
                with pytest.raises(ValueError, match="not valid JSON"):
                    codec.decode(damaged)
            else:
                assert json.loads(dump(codec.decode(damaged))) == want


@pytest.mark.parametrize(
    ("numeral", "want"), [("1.0", 1), ("1e2", 100), ("-0.0e9", 0), ("0.05E2", 5), ("9007199254740993.0", 2**53 + 1)]
)
def test_an_integer_may_be_written_as_a_float(numeral: str, want: int) -> None:
    assert JSON(numeral).decode(int) == want


def test_leading_zeros_do_not_count_as_digits() -> None:
    assert JSON(f"-0.{'0' * 5000}12e5003").decode(int) == -120


@pytest.mark.parametrize("numeral", ["1.5", "9223372036854775808", "1e19", "1e999999999", "1e-999999999", "true"])
def test_what_is_no_64_bit_integer_is_refused(numeral: str) -> None:
    with pytest.raises(ValueError, match=r"integer|must be from"):
        JSON(numeral).decode(int)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("{}", "lines: it is missing"),
        ('{"lines":[{"qty":1},{"qty":10}]}', "lines[1].qty: it must be from 1 to 9"),
        ('{"lines":[{"qty":1,"note":null}]}', "lines[0].note: expected a string, found null"),
        ('{"lines":[{"qty":1,"colour":1}]}', "lines[0].colour: there is no such field"),
    ],
)
def test_a_misfit_command_names_its_field(body: str, complaint: str) -> None:
    with pytest.raises(ValueError, match=r"^lines") as caught:
        codec_for(Basket, Mode.STRICT).decode(body)
    assert str(caught.value) == complaint


@dataclass
class Reading:
    value: float
    count: int
    history: dict[str, list[float]]
    extra: Any


def test_a_float_keeps_the_sign_of_zero() -> None:
    reading = '{"value":-0,"count":-0,"history":{"a":[-0,0]},"extra":-0}'
    want = '{"value":-0.0,"count":0,"history":{"a":[-0.0,0.0]},"extra":0}'
    assert dump(JSON(reading).decode(Reading)) == want
    assert dump(JSON(f"[{reading},-0]").decode(tuple[Reading, JSON])) == f"[{want},-0]"


def test_a_misfit_value_names_its_field() -> None:
    with pytest.raises(ValueError, match=r"lines\[0\].qty: expected an integer, found str 'two'"):
        dump(Basket([Line("two")]))


def test_events_are_read_leniently() -> None:
    assert codec_for(Basket, Mode.LENIENT).decode('{"lines":[{"gone":1}],"old":2}') == Basket([Line(1, "none")])
    blank = codec_for(Everything, Mode.LENIENT).decode("{}")
    assert (blank.colour, blank.tree, blank.pair, blank.moment.year) == (Colour.RED, None, (0, JSON()), 1)


def test_a_handler_cannot_see_the_order_of_keys() -> None:
    assert list(JSON('{"b":1,"a":2}').decode(dict[str, int])) == list(JSON('{"b":1,"a":2}').decode()) == ["a", "b"]


def test_schemas_come_from_the_types() -> None:
    line = {"qty": {"type": "integer", "minimum": 1, "maximum": 9}, "note": {"type": "string"}}
    assert codec_for(Line, Mode.OPEN).document() == {"type": "object", "properties": line, "required": ["qty"]}
    schema = codec_for(Tree | None, Mode.STRICT).document()
    assert schema["anyOf"] == [{"$ref": "#/$defs/t0"}, {"type": "null"}]
    assert schema["$defs"]["t0"]["properties"]["children"]["items"] == {"$ref": "#/$defs/t0"}
    assert schema["$defs"]["t0"]["additionalProperties"] is False


@pytest.mark.parametrize("hint", [int | str, complex, dict[float, int], Annotated[str, Range()]])
def test_a_type_with_no_json_form_is_refused(hint: Any) -> None:
    with pytest.raises(TypeError):
        codec_for(hint, Mode.STRICT)


@pytest.mark.parametrize(
    ("name", "want"),
    [("TopUp", "top_up"), ("HTTPServer", "http_server"), ("OrderIDs", "order_ids"), ("V2Paid", "v2_paid")],
)
def test_wire_names_are_snake_case(name: str, want: str) -> None:
    assert wire_name(type(name, (), {})) == want
