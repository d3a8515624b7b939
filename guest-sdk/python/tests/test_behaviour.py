"""Definitions, turns, and what the test kit catches unasked."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, ClassVar

import pytest

from wasmactor import Answer, Behaviour, Context, Decision, Directive, Int32, Named, accept, emit, reject, reply, stash
from wasmactor._definition import Definition
from wasmactor.testing import given

SECOND = timedelta(seconds=1)


@dataclass
class Go:
    n: int = 0


@dataclass
class Went:
    wire_name: ClassVar[str] = "has.gone"
    n: int = 0


@dataclass
class Heard(Answer[Go]):
    tag: str


@dataclass
class State:
    seen: list[int] = field(default_factory=list)
    _secret: set[int] = field(default_factory=set)


def deciding(decide: Callable[[State, Context], Any], **options: Any) -> Behaviour[State]:
    behaviour = Behaviour("test", State())

    @behaviour.decide(**options)
    def go(state: State, _: Go, context: Context) -> Decision:
        return decide(state, context)

    @behaviour.decide
    def heard(_: State, answer: Heard) -> Decision:
        return reply([answer.tag, answer.sender, answer.reply if answer.ok else answer.code])

    @behaviour.apply(aliases=["left"])
    def went(state: State, event: Went) -> None:
        state.seen.append(event.n)
        state._secret.add(event.n)

    @behaviour.query(name="knows")
    def secret(state: State, about: Go) -> bool:
        return about.n in state._secret

    return behaviour


def test_aliases_hidden_fields_and_query_arguments() -> None:
    behaviour = deciding(lambda *_: emit(Went(2)), aliases=["start"], allow_unknown_fields=True)
    actor = given(behaviour, Named("left", {"n": 1}))
    actor.when(Named("start", {"extra": 1})).then(Named("has.gone", {"n": 2})).replied({})
    actor.state({"seen": [1, 2]}).query("knows", True, arguments=Go(2)).query("knows", False)
    actor.when(Named("dance")).invalid("this behaviour has [go start heard]")
    given(behaviour).state({"seen": []})


@dataclass
class Sums:
    total: int = 0
    small: Int32 = 0
    by_size: dict[int, list[int]] = field(default_factory=dict)
    anything: Any = None


def test_an_integer_of_any_size_in_the_state_can_be_read() -> None:
    behaviour = Behaviour("test", Sums())

    @behaviour.apply
    def went(state: Sums, event: Went) -> Sums:
        n = state.total + event.n
        return Sums(n, -n, {n: [n]}, Go(n))

    n = 2**64 - 2
    want = {"total": n, "small": -n, "by_size": {str(n): [n]}, "anything": {"n": n}}
    given(behaviour, Went(n // 2), Went(n // 2)).state(want).state(Sums(n, -n, {n: [n]}, Go(n)))
    assert Definition(behaviour).manifest()["state"]["properties"]["total"] == {"type": "integer"}


def test_the_context_is_the_turns() -> None:
    behaviour = deciding(lambda _, c: reply([c.self, c.sender, c.parent, c.message_id, c.seq, c.waiting, c.now]))
    now = datetime(2031, 2, 3, 4, 5, 6, 7000, UTC)
    actor = given(behaviour, Went()).context(address="t/a/b", sender="s/1", waiting=False, now=now)
    actor.when(Go()).replied(["t/a/b", "s/1", "", "m1", 1, False, "2031-02-03T04:05:06.007000Z"])


def test_random_numbers_follow_the_seed() -> None:
    draws = []
    behaviour = deciding(lambda _, c: draws.append((c.random.random(), random.random())) or accept())
    given(behaviour).when(Go()).when(Go()).context(seed=0).when(Go())
    assert draws[0] == draws[2]
    assert len({*draws[0], *draws[1]}) == 4


def test_a_callback_keeps_its_fields_and_gets_the_news() -> None:
    actor = given(deciding(lambda *_: accept()))
    actor.when_answered("x/1", Heard("a"), {"n": 3, "more": 1}).replied(["a", "x/1", Go(3)])
    actor.when_answered("x/1", Heard("b"), "three").replied(["b", "x/1", "invalid_reply"])
    actor.when_ask_failed("x/1", Heard("c"), "timeout").replied(["c", "x/1", "timeout"])
    actor.when_fetched("bank", Heard("d"), {"n": 2**63 - 1}).replied(["d", "endpoint:bank/test", Go(2**63 - 1)])
    actor.when_fetch_failed("bank", Heard("e"), "http_404").replied(["e", "endpoint:bank/test", "http_404"])


@pytest.mark.parametrize(
    ("decide", "complaint"),
    [
        (lambda: None, "return a Decision"),
        (lambda: emit(Go()), "never applied"),
        (lambda: emit(Went), "instance of a dataclass"),
        (lambda: emit(Went(2**63)), "n: it must be from"),
        (lambda: accept().tell("a/b", Go(2**63)), "n: it must be from"),
        (lambda: reply(float("nan")), "finite"),
        (lambda: reply({"lone": "\ud800"}), "surrogates"),
        (lambda: reply(Go()).defer_reply(), "one reply"),
        (lambda: reply("text"), "not as declared"),
        (lambda: reject("no", "").stop(), "nothing can follow"),
        (lambda: reject("", ""), "no code"),
        (lambda: stash(-SECOND), "no expiry"),
        (lambda: accept().tell("nobody", Go()), "not an address"),
        (lambda: accept().ask("a/b", Go(), Go()), "must extend Answer"),
        (lambda: accept().fetch("bank", "GET", "", Go()), "must extend Answer"),
        (lambda: accept().publish("news", Go(2**63)), "n: it must be from"),
        (lambda: accept().publish("news", 1, key=7), "expected a string"),
        (lambda: accept().start_timer("t", 5, Go()), "timedelta"),
        (lambda: accept().start_timer("t", SECOND, Went()), "no handler"),
        (lambda: accept().start_timer("t", SECOND, Heard("")), "a timer cannot"),
        (lambda: accept().cancel_timer(7), "expected a string"),
        (lambda: 1 // 0, "ZeroDivisionError"),
    ],
)
def test_a_mistake_fails_the_turn_and_names_the_authors_file(decide: Callable[[], Any], complaint: str) -> None:
    outcome = given(deciding(lambda *_: decide(), replies=Go)).when(Go())
    outcome.panicked(complaint).panicked('test_behaviour.py", line').state({"seen": []})


def test_every_mistake_in_a_definition_is_reported_at_once() -> None:
    behaviour = Behaviour("no good", State())

    @behaviour.decide
    def untyped(state, command) -> Decision: ...
    @behaviour.decide
    def lossy(state: State, command: State) -> Decision: ...
    @behaviour.apply
    def callback(state: State, event: Heard) -> None: ...
    @behaviour.apply
    def once(state: State, event: Went) -> None: ...
    @behaviour.apply
    def twice(state: State, event: Went) -> None: ...

    wanted = "(?s)not a valid name.*untyped.*must take.*_secret would be lost.*only a command.*already handled, by once"
    with pytest.raises(AssertionError, match=wanted):
        given(behaviour)


def test_the_manifest_has_the_settings() -> None:
    def manifest(initial: object) -> dict[str, Any]:
        options: Any = {"on_failure": Directive.STOP, "retry_after": [SECOND], "snapshot_version": "1"}
        return Definition(Behaviour("test", initial, **options)).manifest()

    assert manifest(State())["defaults"] == {"on_failure": "stop", "retry_after": ["1000ms"]}
    assert manifest(State())["snapshot_version"] == manifest(State([1]))["snapshot_version"]
    assert manifest(State())["snapshot_version"] != manifest(Go())["snapshot_version"]
    commands = Definition(deciding(lambda *_: accept(), replies=Go)).manifest()["commands"]
    assert (set(commands["go"]), set(commands["heard"])) == ({"schema", "reply"}, {"schema", "private"})


def test_the_kit_catches_a_decider_that_changes_the_state() -> None:
    with pytest.raises(AssertionError, match="command go changed the state"):
        given(deciding(lambda state, _: state._secret.add(1) or accept())).when(Go())


def test_the_kit_catches_an_applier_that_reads_a_global() -> None:
    behaviour, calls = Behaviour("test", State()), count()

    @behaviour.apply
    def went(state: State, _: Went) -> State:
        return State([next(calls)])

    with pytest.raises(AssertionError, match="nothing but its arguments"):
        given(behaviour, Went())


def test_the_kit_does_not_go_on_after_a_refusal_that_was_not_expected() -> None:
    with pytest.raises(AssertionError, match="was rejected with no: never"):
        given(deciding(lambda *_: reject("no", "never"))).when(Go()).state({"seen": []})


@pytest.mark.parametrize(
    "expect",
    [
        lambda outcome: outcome.then(),
        lambda outcome: outcome.then(Went(2)),
        lambda outcome: outcome.replied(True),
        lambda outcome: outcome.caused(accept()),
        lambda outcome: outcome.caused(accept().tell("a/b", Go(), after=SECOND)),
        lambda outcome: outcome.rejected("no"),
        lambda outcome: outcome.logged("hello"),
        lambda outcome: outcome.state({"seen": []}),
    ],
)
def test_a_wrong_expectation_fails(expect: Callable[[Any], object]) -> None:
    outcome = given(deciding(lambda *_: emit(Went(1)).tell("a/b", Go()).reply(1))).when(Go())
    with pytest.raises(AssertionError):
        expect(outcome)
