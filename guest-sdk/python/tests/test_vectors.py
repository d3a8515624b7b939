"""The frames are those of the ABI's reference codec."""

import json
from datetime import timedelta
from pathlib import Path
from typing import Any

import pytest

from wasmactor import JSON, Directive, Named, accept, reject, stash
from wasmactor._context import Context
from wasmactor._frames import frame, read_operation

VECTORS = json.loads((Path(__file__).parents[3] / "abi/testdata/vectors.json").read_text(encoding="utf-8"))
STOCK, SECOND = "stock/é/1", timedelta(seconds=1)
SCORED = Named("scored", {"tag": 1})


def address(parts: dict[str, str] | None) -> str:
    return f"{parts['type']}/{parts['id']}" if parts else ""


@pytest.mark.parametrize("vector", VECTORS["ops"], ids=lambda vector: vector["name"])
def test_operations_are_read(vector: dict[str, Any]) -> None:
    want = vector["value"]
    *fields, name, data, encoded = read_operation(bytes.fromhex(vector["hex"]))
    assert fields == [want.get(key, 0) for key in ("kind", "handle", "time", "seed")]
    assert (name, data.decode()) == (want.get("name", ""), want.get("data", ""))

    context, want = Context(encoded, 0, 0, print), want.get("context", {})
    assert [context.self, context.sender, context.parent] == [
        address(want.get(k)) for k in ("self", "sender", "parent")
    ]
    assert [context.seq, context.attempt, context.waiting] == [want.get(k, 0) for k in ("seq", "attempt", "waiting")]
    assert context.message_id == want.get("message_id", "")
    news, want = context._envelope, want.get("notice", {})
    assert news.notice == want.get("kind", 0)
    assert [news.code, news.detail, news.reply.decode()] == [want.get(k, "") for k in ("code", "detail", "reply")]


def only(decision: Any) -> bytes:
    return decision._last[2]


def causing(decision: Any) -> bytes:
    return frame(1, "", [only(decision)])


RESULTS = {
    "ok": frame(1, "", []),
    "reply and two events": frame(
        1, '{"status":"paid"}', [only(accept().emit(Named("paid", {"n": 1}))), only(accept().emit(Named("thanked")))]
    ),
    "rejected": only(reject("no", "never")),
    "invalid": frame(3, "unknown event"),
    "panicked": frame(4, "oops"),
    "stashed": only(stash(60 * SECOND)),
    "tell": causing(accept().tell(STOCK, Named("reserve"), after=timedelta(microseconds=4001))),
    "ask": causing(accept().ask(STOCK, Named("score"), SCORED, timeout=SECOND)),
    # No method writes a negative delay.
    "repeating timer": frame(1, "", [frame(4, "t", "tick", "{}", -1, 2**32, "", "")]),
    "cron timer": causing(accept().start_cron_timer("t", "0 9 * * *", Named("tick"), zone="Asia/Tokyo")),
    "cancel timer": causing(accept().cancel_timer("t")),
    "defer reply": causing(accept().defer_reply(SECOND)),
    "deferred reply": causing(accept().reply_to("m1", JSON("true"))),
    "deferred rejection": causing(accept().reject_to("m1", "no", "never")),
    "spawn": causing(accept().spawn(STOCK, on_failure=Named("hurt"))),
    "direct": causing(accept().direct(STOCK, Directive.RESUME)),
    "watch": causing(accept().watch(STOCK, Named("gone"))),
    "unwatch": causing(accept().unwatch(STOCK)),
    "stop": causing(accept().stop()),
    "publish": causing(accept().publish("news", {"n": 1}, key="é/1")),
    "delayed publish": causing(accept().publish("news", {"n": 1}, after=timedelta(milliseconds=5))),
    "fetch": causing(accept().fetch("bank", "POST", "/charges?x=1", SCORED, body={"n": 1}, timeout=SECOND)),
    "fetch with no body": causing(accept().fetch("bank", "GET", "/rates", SCORED)),
}


@pytest.mark.parametrize("vector", VECTORS["results"], ids=lambda vector: vector["name"])
def test_results_are_written(vector: dict[str, Any]) -> None:
    assert RESULTS[vector["name"]].hex() == vector["hex"]


def test_a_repeating_timer_has_its_delay_and_then_its_interval() -> None:
    timer = accept().start_timer("t", -SECOND, Named("tick"), every=timedelta(milliseconds=2**32))
    assert only(timer) == frame(4, "t", "tick", "{}", 0, 2**32, "", "")
