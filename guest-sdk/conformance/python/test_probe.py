from datetime import timedelta

import pytest

from probe import probe
from probe.log import Append, Count
from probe.supervise import ChildFailed, Ended
from probe.talk import Answered, Relay
from wasmactor import JSON, Directive, Named, accept
from wasmactor.testing import World, given


def wire(command: str, /, **body: object) -> Named:
    return Named(command, body)


@pytest.mark.parametrize("text", ["null", "18446744073709551616", "1e400", '"\\u00e9 \\n"', '{"b":[],"a":{}}'])
def test_values_come_back_unchanged(text: str) -> None:
    value, actor = JSON(text), given(probe)
    actor.when(wire("echo", value=value)).then().replied(value)
    actor.when(wire("append", value=value)).state({"log": [value]}).query("count", Count(1))


def test_failing() -> None:
    actor = given(probe)
    actor.when(wire("reject")).rejected("probe_rejected")
    actor.when(wire("crash")).panicked('fail.py", line')
    actor.when(wire("recurse")).panicked("in descend")
    actor.context(attempt=1).when(wire("crash_until", attempt=2, value=1)).panicked("asked to crash")
    actor.context(attempt=2).when(wire("crash_until", attempt=2, value=1)).replied(Count(1))
    actor.when(wire("log", text="100%")).logged("100%")


def test_sending_and_calling() -> None:
    actor = given(probe).context(address="twin/a")
    actor.when(Relay("b", 1)).caused(accept().tell("twin/b", Relay("a", 0)))
    outcome = actor.when(wire("call", type="x", id="1", command="go", body={}, timeout_ms=1000))
    outcome.caused(accept().ask("x/1", wire("go"), Answered(), timeout=timedelta(seconds=1)))
    actor.when_answered("x/1", Answered(), None).when_ask_failed("x/1", Answered(), "timeout")
    actor.state({"log": [{"reply": None}, {"error": "timeout"}]})
    actor.when(Answered()).invalid("only the host")


def test_publishing_keeps_every_digit() -> None:
    outcome = given(probe).when(wire("publish", topic="news", key="a", value=2**64 - 1, after_ms=1000))
    outcome.caused(accept().publish("news", 2**64 - 1, key="a", after=timedelta(seconds=1)))


def test_fetches_append_their_end_and_null_is_a_body() -> None:
    actor, request = given(probe), {"endpoint": "bank", "method": "POST", "path": "/charges"}
    outcome = actor.when(wire("fetch", **request, timeout_ms=1000))
    outcome.caused(accept().fetch("bank", "POST", "/charges", Answered(), timeout=timedelta(seconds=1)))
    outcome = actor.when(wire("fetch", **request, body=None))
    outcome.caused(accept().fetch("bank", "POST", "/charges", Answered(), body=JSON("null")))
    actor.when_fetched("bank", Answered(), "paid").when_fetch_failed("bank", Answered(), "http_402")
    actor.state({"log": [{"reply": "paid"}, {"error": "http_402"}]})


def test_waiting() -> None:
    actor = given(probe)
    actor.when(wire("hold")).caused(accept().defer_reply())
    actor.when(wire("stash_until", count=1, value=2)).stashed(timedelta(hours=1))
    actor.when(wire("release", value=7)).caused(accept().reply_to("m1", 7))
    actor.when(wire("release", value=8)).caused(accept())


def test_supervising() -> None:
    actor = given(probe)
    actor.when(wire("spawn", id="kid")).caused(accept().spawn("probe/kid", on_failure=ChildFailed()))
    actor.when(wire("direct", id="kid", directive="resume")).caused(accept().direct("probe/kid", Directive.RESUME))
    actor.when_child_failed("probe/kid", ChildFailed(), "panic").when_ended("x/1", Ended())
    actor.state({"log": [{"child_failed": "kid"}, {"ended": "1"}]})


def test_an_operator_deals_with_failed_mail() -> None:
    with World(probe) as world:
        world.set("probe", on_failure="stop")
        failed = world.tell("probe/a", wire("crash"))
        later = world.tell("probe/a", Append(JSON("1"))).pending()
        assert world.mailbox("probe/a")["status"] == "stopped"
        world.resume("probe/a").skip("probe/a").state("probe/a", {"log": [1]})
        failed.rejected("panic")
        later.replied(Count(1))
        assert world.redrive(world.dead_letters()[0]).dead_letters() == []
        world.ask("probe/b", wire("dance")).rejected("unknown_command")


def test_a_world_reports_a_refusal_that_the_test_overlooked() -> None:
    with pytest.raises(AssertionError, match="probe_rejected"), World(probe) as world:
        world.ask("probe/a", wire("reject"))


def test_a_world_shows_what_a_topic_holds() -> None:
    large = 2**64 - 1
    with World(probe) as world:
        world.ask("probe/a", wire("publish", topic="news", key="", value=None, after_ms=1000))
        world.ask("probe/a", wire("publish", topic="news", key="a", value=large))
        with pytest.raises(AssertionError, match="wrong values of topic news"):
            world.published("news", ("a", large - 1))
        world.published("news", ("a", large)).published("other")
        world.advance(timedelta(seconds=1)).published("news", ("a", large), ("", None))


def test_in_a_world_the_test_plays_the_endpoint() -> None:
    request = {"endpoint": "bank", "method": "POST", "path": "/charges"}
    with World(probe) as world:
        for body in ({"body": {"cents": 2**63 - 1}}, {}, {"body": None}):
            world.ask("probe/a", wire("fetch", **request, **body))
        charge, missing, _ = world.fetches()
        assert charge == {**request, "body": {"cents": 2**63 - 1}, "message_id": charge["message_id"]}
        assert "body" not in missing
        world.respond(charge, 503).respond(missing, 404).advance(timedelta(seconds=10))
        world.respond(charge, 201, {"id": 2**60 + 1}).advance(timedelta(seconds=20))
        world.state("probe/a", {"log": [{"error": "http_404"}, {"reply": {"id": 2**60 + 1}}, {"error": "timeout"}]})
        assert world.fetches() == []
