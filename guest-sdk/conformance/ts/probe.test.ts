import assert from "node:assert/strict";
import { test } from "node:test";
import { hours, raw, seconds } from "wasmactor";
import { given } from "wasmactor/test";
import { world } from "wasmactor/world";
import probe from "./probe.ts";

const value = raw("1");
const message = { type: "x", id: "1", command: "go", body: raw('{"n":1}') };

test("values come back unchanged", (t) => {
  for (const text of ["null", "18446744073709551616", "1e400", '"\\u00e9 \\n"', '{"b":[],"a":{}}']) {
    const value = raw(text);
    given(t, probe)
      .when("echo", { value })
      .replied(value)
      .when("append", { value })
      .state({ log: [value] })
      .query("count", { count: 1 });
  }
});

test("failing", (t) => {
  const p = given(t, probe);
  p.when("reject").rejected("probe_rejected");
  p.when("crash").panicked("fail.ts:8");
  p.when("recurse").panicked("descend");
  p.with({ attempt: 1 }).when("crash_until", { attempt: 2, value }).panicked("asked to crash");
  p.with({ attempt: 2 }).when("crash_until", { attempt: 2, value }).emitted(["appended", { value }]);
  p.when("log", { text: "hello" }).emitted().logged("hello");
});

test("sending", (t) => {
  const p = given(t, probe).with({ self: "twin/a" });
  p.when("send", { to: [message, { ...message, id: "2", delay_ms: 5n }] });
  p.caused((d) => d.tell("x/1", "go", { n: 1 }).tell("x/2", "go", { n: 1 }, { after: 5 })).nothingElse();
  p.when("relay", { to: "b", hops: 1n }).caused((d) => d.tell("twin/b", "relay", { hops: 0, to: "a" }));
  p.when("relay", { to: "b", hops: 0n }).nothingElse();
});

test("calls append their end", (t) => {
  given(t, probe)
    .when("call", { ...message, timeout_ms: 1000n })
    .caused((d) => d.ask("x/1", "go", { n: 1 }, { callback: "answered", timeout: 1000 }))
    .whenAnswered("x/1", "answered", {}, null)
    .whenAskFailed("x/1", "answered", {}, "timeout")
    .state({ log: [{ reply: null }, { error: "timeout" }] });
});

test("publishing keeps every digit", (t) => {
  given(t, probe)
    .when("publish", { topic: "news", key: "a", value: raw("18446744073709551615"), after_ms: 5n })
    .caused((d) => d.publish("news", 2n ** 64n - 1n, { key: "a", after: 5 }))
    .nothingElse();
});

test("fetches append their end, and null is a body", (t) => {
  const request = { endpoint: "bank", method: "POST", path: "/charges" };
  given(t, probe)
    .when("fetch", { ...request, timeout_ms: 1000n })
    .caused((d) => d.fetch("bank", { method: "POST", path: "/charges" }, { callback: "answered", timeout: 1000 }))
    .when("fetch", { ...request, body: raw("null") })
    .caused((d) => d.fetch("bank", { method: "POST", path: "/charges", body: null }, { callback: "answered" }))
    .whenFetched("bank", "answered", {}, "paid")
    .whenFetchFailed("bank", "answered", {}, "http_402")
    .state({ log: [{ reply: "paid" }, { error: "http_402" }] });
});

test("a check-back gets the verdict that the log ends in", (t) => {
  const question = { ...message, message_id: "m", idempotency_key: "" };
  const p = given(t, probe).when("check_back", question).replied({ decision: "unknown" });
  for (const decision of ["commit", "cancel"]) {
    p.when("append", { value: raw(`"${decision}"`) });
    p.when("check_back", question).replied({ decision });
  }
});

test("timers", (t) => {
  const p = given(t, probe);
  p.when("remind", { name: "a", after_ms: 1000n, value }).caused((d) => d.startTimer("a", 1000, "append", { value }));
  p.when("remind", { name: "a", every_ms: 50n, value }).caused((d) =>
    d.startTimer("a", { after: 0, every: 50 }, "append", { value }),
  );
  p.when("remind", { name: "a", cron: "@daily", value }).caused((d) =>
    d.startTimer("a", { cron: "@daily" }, "append", { value }),
  );
  p.when("forget", { name: "a" }).caused((d) => d.cancelTimer("a"));
});

test("waiting", (t) => {
  const p = given(t, probe).when("hold").when("hold");
  p.caused((d) => d.deferReply()).state({ log: [] });
  p.when("stash_until", { count: 1, value }).stashed(hours(1));
  p.when("release", { value }).caused((d) => d.replyTo("m1", 1).replyTo("m2", 1));
  p.when("release", { value }).nothingElse();
});

test("supervising", (t) => {
  const p = given(t, probe);
  p.when("spawn", { id: "kid" }).caused((d) => d.spawn("probe/kid", { callback: "child_failed" }));
  p.whenChildFailed("probe/kid", "child_failed", {}, "panic").nothingElse();
  p.when("direct", { id: "kid", directive: "resume" }).caused((d) => d.direct("probe/kid", "resume"));
  p.when("direct", { id: "kid", directive: "dance" }).rejected("unknown_directive");
  p.when("watch", { type: "x", id: "1" }).caused((d) => d.watch("x/1", { callback: "ended" }));
  p.whenEnded("x/1", "ended").state({ log: [{ child_failed: "kid" }, { ended: "1" }] });
  p.when("stop").caused((d) => d.stop());
});

test("a world shows what a topic holds", async (t) => {
  const w = await world(t, probe);
  const large = 2n ** 64n - 1n;
  await w.ask("probe/a", "publish", { topic: "news", key: "", value: null, after_ms: 1000 });
  await w.ask("probe/a", "publish", { topic: "news", key: "a", value: large });
  await assert.rejects(w.published("news", ["a", large - 1n]), /the topic news is wrong/);
  await w.published("news", ["a", large]);
  await w.advance(seconds(1));
  await w.published("news", ["a", large], ["", null]);
  await w.published("other");
});

test("in a world, the test plays the endpoint", async (t) => {
  const w = await world(t, probe);
  const request = { endpoint: "bank", method: "POST", path: "/charges" };
  for (const body of [{ cents: 2n ** 63n - 1n }, undefined, null]) await w.ask("probe/a", "fetch", { ...request, body });
  const [charge, missing] = await w.fetches();
  assert.ok(charge && missing);
  assert.deepEqual(charge, { ...request, body: { cents: 2n ** 63n - 1n }, message_id: charge.message_id });
  assert.equal(missing.body, undefined);
  await w.respond(charge, 503);
  await w.respond(missing, 404);
  await w.advance(seconds(10));
  await w.respond(charge, 201, { id: 2n ** 60n + 1n });
  await w.advance(seconds(20));
  await w.state("probe/a", { log: [{ error: "http_404" }, { reply: { id: 2n ** 60n + 1n } }, { error: "timeout" }] });
  assert.deepEqual(await w.fetches(), []);
});
