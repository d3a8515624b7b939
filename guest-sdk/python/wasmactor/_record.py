"""The codec of a dataclass. Its `read` and `write` are generated once, with no loop over fields left in them."""

import dataclasses
from typing import Any

from wasmactor._codec import ABSENT, Codec, Definitions, Mode, Schema
from wasmactor._containers import Nullable
from wasmactor._json import MisfitError, quote, scan_object, scan_value


@dataclasses.dataclass(frozen=True)
class Member:
    key: str
    field: "dataclasses.Field[Any]"
    codec: Codec

    @property
    def has_default(self) -> bool:
        return self.field.default is not dataclasses.MISSING or self.field.default_factory is not dataclasses.MISSING

    def default(self) -> Any:
        factory = self.field.default_factory
        return self.field.default if factory is dataclasses.MISSING else factory()

    def read(self, found: Any) -> Any:
        return self.default() if found is ABSENT and self.has_default else self.codec.read(found)


class Record(Codec):
    expected = "an object"

    def __init__(self, mode: Mode, cls: type) -> None:
        super().__init__(mode)
        self.cls, self.closed = cls, mode in (Mode.STRICT, Mode.STATE)
        self.members: dict[str, Member] = {}
        self.hidden: list[str] = []

    def finish(self, members: dict[str, Member], hidden: list[str]) -> None:
        """Take the members, which come late because they may hold this very type."""
        self.members, self.hidden, self.parts = members, hidden, [member.codec for member in members.values()]
        names: dict[str, Any] = {"self": self, "cls": self.cls, "known": frozenset(members)}
        names |= {"ABSENT": ABSENT, "MisfitError": MisfitError, "quote": quote}
        for i, member in enumerate(members.values()):
            names |= {
                f"member{i}": member,
                f"codec{i}": member.codec,
                f"key{i}": f"{',' * (i > 0)}{quote(member.key)}:",
            }
        exec(compile("\n".join(self._reader() + self._writer()), "<wasmactor codec>", "exec"), names)  # noqa: S102
        vars(self).update(read=names["read"], write=names["write"])

    def _reader(self) -> list[str]:
        body, arguments, later = [], [], []
        for i, member in enumerate(self.members.values()):
            body.append(f"v{i} = found.get({member.key!r}, ABSENT)")
            reader = f"member{i}" if member.has_default else f"codec{i}"
            slow = f"at = {member.key!r}; v{i} = {reader}.read(v{i})"
            body.append(f"if not ({member.codec.plain_if.format(f'v{i}')}): {slow}" if member.codec.plain_if else slow)
            if not member.field.init:
                later.append(f"  object.__setattr__(value, {member.field.name!r}, v{i})")
            else:
                arguments.append(f"{member.field.name}=v{i}")
        if not self.hidden and self._takes_fields_in_order():
            arguments = [argument.partition("=")[2] for argument in arguments]
        return [
            "def read(found):",
            "  if type(found) is not dict: return self.otherwise(found)",
            *(["  if not known.issuperset(found): raise self.unknown(found)"] if self.closed else []),
            *_naming_the_member(body),
            f"  value = cls({', '.join(arguments)})",
            *later,
            "  return value",
        ]

    def _takes_fields_in_order(self) -> bool:
        """A call by position is the faster one."""
        code = getattr(vars(self.cls).get("__init__"), "__code__", None)
        fields = tuple(member.field.name for member in self.members.values() if member.field.init)
        return code is not None and code.co_varnames[1 : code.co_argcount] == fields

    def _writer(self) -> list[str]:
        body = []
        for i, member in enumerate(self.members.values()):
            codec, v = member.codec, f"v{i}"
            body.append(f"{v} = value.{member.field.name}")
            slow = f"at = {member.key!r}; {v} = codec{i}.write({v})"
            if codec.plain_if:
                body += [f"if {codec.plain_if.format(v)}: {v} = {codec.plain_text.format(v)}", f"else: {slow}"]
            else:
                body.append(slow)
        text = "".join(f"{{key{i}}}{{v{i}}}" for i in range(len(self.members)))
        return [
            "def write(value):",
            "  if not isinstance(value, cls): raise self.unwritable(value)",
            *_naming_the_member(body),
            "  return f'{{" + text + "}}'",
        ]

    def unknown(self, found: dict[str, Any]) -> MisfitError:
        return MisfitError("there is no such field").under(min(found.keys() - self.members.keys()))

    def unwritable(self, value: object) -> MisfitError:
        return MisfitError(f"expected {self.cls.__name__}, found {type(value).__name__} {value!r:.60}")

    def scan(self, text: str, at: int) -> tuple[Any, int]:
        if not self.keeps_text:
            return super().scan(text, at)
        return scan_object(text, at, lambda key: self.members[key].codec.scan if key in self.members else scan_value)

    def zero(self) -> Any:
        return self.read({})

    def schema(self, definitions: Definitions) -> Schema:
        if self in definitions.open:
            definitions.named.setdefault(self, f"t{len(definitions.named)}")
        if self not in definitions.named:
            definitions.open.append(self)
            schema = self._object_schema(definitions)
            definitions.open.pop()
            if self not in definitions.named:
                return schema
            definitions.schemas[definitions.named[self]] = schema
        return {"$ref": f"#/$defs/{definitions.named[self]}"}

    def _object_schema(self, definitions: Definitions) -> Schema:
        schema: Schema = {"type": "object"}
        if self.members:
            schema["properties"] = {key: member.codec.schema(definitions) for key, member in self.members.items()}
        required = [key for key, m in self.members.items() if not m.has_default and not isinstance(m.codec, Nullable)]
        if definitions.as_written:
            required = list(self.members)
        if required and not self.lenient:
            schema["required"] = required
        if self.closed:
            schema["additionalProperties"] = False
        return schema


def _naming_the_member(body: list[str]) -> list[str]:
    if not body:
        return []
    return ["  try:", *(f"    {line}" for line in body), "  except MisfitError as e: raise e.under(at) from None"]
