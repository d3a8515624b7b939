"""Refusing an index that could never find an actor."""

from collections.abc import Iterable, Sequence

from wasmactor._codec import Codec
from wasmactor._containers import Anything, Array, Nullable, Row, Table
from wasmactor._record import Record
from wasmactor._scalars import Raw

_MOST_INDEXES = 16


def check_indexes(indexes: Sequence[str], state: Codec) -> None:
    if not isinstance(indexes, list | tuple) or not all(isinstance(path, str) for path in indexes):
        raise TypeError('indexes must be a list of the state\'s fields, as in ["status", "customer.id"]')
    if len(indexes) > _MOST_INDEXES:
        raise TypeError(f"there are {len(indexes)} indexes, and at most {_MOST_INDEXES} are allowed; remove some")
    problems = [
        f"index {path!r}: {problem}"
        for i, path in enumerate(indexes)
        if (problem := "it is there twice; remove one" if path in indexes[:i] else _problem(path.split("."), state))
    ]
    if problems:
        raise TypeError("\n".join(problems))


def _problem(steps: list[str], state: Codec) -> str | None:
    if "" in steps:
        return "a field's name is missing; put one dot between each two"
    choices = _choices([state])
    for i, step in enumerate(steps):
        if any(isinstance(codec, Anything | Raw) for codec in choices):
            return None
        members = [member for codec in choices if isinstance(codec, Record) for member in codec.members.values()]
        found = [member.codec for member in members if member.key == step]
        found += [codec.item for codec in choices if isinstance(codec, Table)]
        if not found:
            owner = repr(".".join(steps[:i])) if i else "the state"
            return f"{owner} shows no field {step!r}; it has [{' '.join(member.key for member in members)}]"
        choices = _choices(found)
    if all(isinstance(codec, Record | Table) for codec in choices):
        return "it holds no string, number or boolean; add a dot and the name of a field inside it"
    return None


def _choices(codecs: Iterable[Codec]) -> list[Codec]:
    """Return all that a value may be, with each list's items in its place."""
    return [
        choice
        for codec in codecs
        for choice in (_choices(codec.parts) if isinstance(codec, Nullable | Array | Row) else [codec])
    ]
