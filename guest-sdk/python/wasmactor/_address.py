"""Actors' addresses."""

from typing import Self

from wasmactor._names import is_name

_MOST_ID_BYTES = 512


class Address(str):
    """An actor's name, as "type/id". The id may hold slashes. Empty is nobody. A plain string does as well."""

    __slots__ = ()

    @classmethod
    def of(cls, type: str, id: str) -> Self:
        """Return the address of an actor."""
        if "/" in type:
            raise ValueError(f"{type!r} is not a type's name; leave out the slash")
        return cls(f"{type}/{id}")

    @property
    def type(self) -> str:
        """The part before the first slash."""
        return self.partition("/")[0]

    @property
    def id(self) -> str:
        """The part after the first slash."""
        return self.partition("/")[2]

    @property
    def valid(self) -> bool:
        """Whether mail can be sent to it. Sending to an address that is not valid fails the turn."""
        return is_name(self.type) and 0 < len(self.id.encode(errors="replace")) <= _MOST_ID_BYTES


def split(address: str) -> tuple[str, str]:
    type_name, _, actor_id = address.partition("/")
    if not (type_name and actor_id):
        raise ValueError(f'{address!r} is not an address; use "type/id", with an id of 1 to 512 bytes')
    return type_name, actor_id
