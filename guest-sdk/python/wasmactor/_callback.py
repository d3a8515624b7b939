"""The commands that the host sends.

A callback is a dataclass that extends Answer, Ended or ChildFailed. Its own fields come back as they were
passed to the effect. The inherited attributes come from the host, and no sender can forge them.
"""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from wasmactor._address import Address
from wasmactor._json import JSON

T = TypeVar("T")


class Answer(Generic[T]):
    """The base of the command that an ask or a fetch comes back as."""

    sender: Address
    """The actor that was asked. After a fetch its type is "endpoint:NAME"."""
    reply: T
    """Set only if `ok`."""
    code: str
    """The rejection's code; the host's, such as "timeout" or "http_404"; or "invalid_reply" if the reply is not a T."""
    detail: str

    @property
    def ok(self) -> bool:
        """Whether it ended with a reply."""
        return not self.code


class Ended:
    """The base of the command that a watch comes back as."""

    actor: Address
    """The one that stopped."""


class ChildFailed:
    """The base of the command that reports a child's escalation. The child waits for `Decision.direct`."""

    child: Address
    code: str
    detail: str


@dataclass(frozen=True)
class Verdict:
    """The reply to a CheckBack: release the message, withdraw it, or have the host ask again later."""

    decision: Literal["commit", "cancel", "unknown"]


@dataclass
class CheckBack:
    """The command by which the host asks about a prepared tell that is still undecided."""

    message_id: str
    type: str
    id: str
    command: str
    body: JSON
    idempotency_key: str
