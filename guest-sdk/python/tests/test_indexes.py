"""Declaring indexes."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pytest

from wasmactor import JSON, Behaviour
from wasmactor._definition import Definition
from wasmactor.testing import given


@dataclass
class Part:
    sku: str
    parts: list["Part"]


@dataclass
class Order:
    status: str = ""
    from_: date | None = None
    main: Part | None = None
    items: list[Part] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    counts: dict[str, int] = field(default_factory=dict)
    extra: JSON = field(default_factory=JSON)
    _secret: str = ""


def indexing(indexes: Any) -> Behaviour[Order]:
    behaviour = Behaviour("order", Order(), indexes=indexes)

    @behaviour.query
    def status(state: Order) -> str:
        return state.status

    return behaviour


def test_the_manifest_has_the_indexes() -> None:
    indexes = ["status", "from", "main.sku", "items.parts.parts.sku", "tags", "counts.tea", "extra", "extra.a.b"]
    definition = Definition(indexing(indexes))
    assert definition.mistakes == []
    assert definition.manifest()["defaults"] == {"indexes": indexes}


@pytest.mark.parametrize(
    ("indexes", "complaint"),
    [
        (["staus"], r"index 'staus': the state shows no field 'staus'; it has \[status from main "),
        (["from_"], "no field 'from_'"),
        (["_secret"], "no field '_secret'"),
        (["items.parts.skew"], r"'items.parts' shows no field 'skew'; it has \[sku parts\]"),
        (["status.length"], "'status' shows no field 'length'"),
        (["items", "counts"], "(?s)'items': it holds no string.*'counts': it holds no string"),
        (["counts."], "name is missing"),
        (["tags", "tags"], "twice"),
        ([f"counts.n{n}" for n in range(17)], "at most 16"),
        ("status", "must be a list"),
    ],
)
def test_an_index_that_could_find_nothing_is_a_mistake(indexes: Any, complaint: str) -> None:
    with pytest.raises(AssertionError, match=complaint):
        given(indexing(indexes))
