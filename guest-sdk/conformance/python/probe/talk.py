"""Mail between actors."""

from dataclasses import dataclass

from probe.log import Probe, ms, probe, sibling
from wasmactor import JSON, Address, Answer, CheckBack, Context, Decision, Named, Verdict, reply


@dataclass
class Message:
    type: str
    id: str
    command: str
    body: JSON


@dataclass
class Delivery(Message):
    delay_ms: int = 0


@dataclass
class Send:
    to: list[Delivery]


@probe.decide
def send(state: Probe, command: Send) -> Decision:
    decision = state.accept()
    for mail in command.to:
        to = Address.of(mail.type, mail.id)
        decision = decision.tell(to, Named(mail.command, mail.body), after=ms(mail.delay_ms))
    return decision


@dataclass
class Relay:
    to: str
    hops: int


@probe.decide
def relay(state: Probe, command: Relay, context: Context) -> Decision:
    if command.hops <= 0:
        return state.accept()
    return state.accept().tell(sibling(context, command.to), Relay(context.self.id, command.hops - 1))


@dataclass
class Call(Message):
    timeout_ms: int = 0


@dataclass
class Answered(Answer[JSON]):
    pass


@probe.decide
def call(state: Probe, command: Call) -> Decision:
    to, question = Address.of(command.type, command.id), Named(command.command, command.body)
    return state.accept().ask(to, question, Answered(), timeout=ms(command.timeout_ms))


@probe.decide
def answered(state: Probe, answer: Answered) -> Decision:
    return state.record({"reply": answer.reply} if answer.ok else {"error": answer.code})


@probe.decide(private=True)
def check_back(state: Probe, _: CheckBack) -> Decision:
    if state.log[-1:] == [JSON('"commit"')]:
        return reply(Verdict("commit"))
    if state.log[-1:] == [JSON('"cancel"')]:
        return reply(Verdict("cancel"))
    return reply(Verdict("unknown"))
