"""Wire names."""

import re

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,127}")
_WORD_START = re.compile(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z]s(?![a-z]))")


def is_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def check_name(name: str) -> None:
    if not is_name(name):
        raise TypeError(
            f"{name!r} is not a valid name; use up to 128 letters, digits, '_', '.' and '-', "
            "starting with a letter or '_'"
        )


def wire_name(message: type) -> str:
    """Keep initialisms whole: HTTPServer is http_server, and OrderIDs is order_ids."""
    # A subclass does not inherit the name, so that an event may extend its command.
    chosen = vars(message).get("wire_name")
    return chosen if isinstance(chosen, str) else _WORD_START.sub("_", message.__name__).lower()
