import assert from "node:assert/strict";
import { test } from "node:test";
import { accept, actor, reject, reply, stash, type Answer, type Decision } from "wasmactor";
import { given, type Test } from "wasmactor/test";
import { Op, Status } from "../src/guest/abi.ts";
import { readOperation } from "../src/test/frames.ts";
import { nativeGuest } from "../src/test/native.ts";

const deciding = (t: Test, decide: () => unknown) =>
  given(
    t,
    actor("a", 0).decide(() => ({ go: () => decide() as Decision, answered: (_, _c: { answer: Answer }) => accept() })),
  ).when("go");

test("a decision that cannot be carried out fails its turn, and says what to do", (t) => {
  const mistakes: Record<string, () => unknown> = {
    "nothing can be chained": () => reject("no").stop(),
    "start from emit": () => accept().and(stash(1)),
    "one reply": () => reply(1).deferReply(),
    "no code": () => reject(""),
    "no expiry": () => stash(0),
    "not an address": () => accept().tell("nobody", "go"),
    "not a duration": () => accept().startTimer("t", NaN, "go"),
    "no handler": () => accept().startTimer("t", 1, "missing"),
    "a timer cannot deliver": () => accept().startTimer("t", 1, "answered"),
    "give it an Ended": () => accept().watch("a/1", { callback: "answered" }),
    "give it an Answer": () => accept().fetch("bank", { method: "GET" }, { callback: "go" }),
    "JSON has no NaN": () => accept().publish("news", { n: NaN }),
    "returned no decision": () => undefined,
    "a turn cannot wait": () => Promise.resolve(accept()),
  };
  for (const [advice, decide] of Object.entries(mistakes)) deciding(t, decide).panicked(advice).panicked("guest.test.ts:");
});

test("a mistake in a definition is reported", (t) => {
  assert.throws(() => given(t, actor("a", 0).apply({ e: (n) => n, f: (n) => n }, { f: { aliases: ["e"] } })), /both handle "e"/);
  assert.throws(() => given(t, actor("a", 0).query({ q: async () => await Promise.resolve(1) })), /"q" .* is async/);
});

test("a callback gets its own fields and the answer, which only the host can give", (t) => {
  const asker = actor("a", 0).decide(
    () => ({
      answered: (_, c: { step: string; result: Answer<{ n: bigint }> }) =>
        reply([c.step, c.result.ok ? c.result.reply.n + 1n : c.result.code]),
      untyped: (_, c: unknown) => reply(c),
    }),
    { untyped: { callback: "answer" } },
  );
  const a = given(t, asker);
  a.whenAnswered("b/1", "answered", { step: "s" }, { n: 2n ** 60n, more: 1 }).replied(["s", 2n ** 60n + 1n]);
  a.whenAnswered("b/1", "answered", { step: "s" }, { n: "text" }).replied(["s", "invalid_reply"]);
  a.whenAnswered("b/1", "untyped", { answer: "forged" }, 7).replied({ answer: { ok: true, from: "b/1", reply: 7 } });
  a.whenFetched("bank", "untyped", {}, 7).replied({ answer: { ok: true, from: "endpoint:bank/test", reply: 7 } });
  a.whenFetchFailed("bank", "answered", { step: "s" }, "http_404").replied(["s", "http_404"]);
  a.when<string>("answered", { step: "s" }).invalid("only the host");
  a.whenEnded("b/1", "answered", { step: "s" }).invalid("only the host");
});

test("the context, the clock and randomness are the operation's", (t) => {
  const behaviour = actor("a", 0).decide(() => ({
    look: (_, _c: object, { self, sender, parent, messageId, seq, attempt, waiting }) =>
      reply([self, sender, parent, messageId, seq, attempt, waiting, Date.now(), new Date()]),
    draw: () => reply([Math.random(), Math.random()]),
  }));
  const a = given(t, behaviour).with({ self: "b/x/y", sender: "c/1", attempt: 2, waiting: false, time: new Date(5) });
  a.when("look", {}).replied(["b/x/y", "c/1", null, "m1", 0, 2, false, 5, new Date(5)]);
  // Replays depend on these numbers, and the build's tests expect the same of QuickJS.
  a.with({ seed: 2n ** 63n + 7n })
    .when("draw")
    .replied([0.3865577208692116, 0.5392250721443668]);
  assert.ok(Date.now() > 5);
});

test("actors share nothing, and one whose applier failed must be loaded again", () => {
  const behaviour = actor<number[]>("a", []).apply({
    pushed(list, n: number) {
      list.push(n);
      assert.ok(n > 0);
      return list;
    },
  });
  const guest = nativeGuest(behaviour, assert.fail);
  const run = (kind: Op, handle: number, data = "") =>
    guest({ ...readOperation(Buffer.of()), kind, handle, name: kind === Op.Apply ? "pushed" : "", data });
  run(Op.Load, 0);
  run(Op.Apply, 0, "1");
  run(Op.Load, 1);
  assert.deepEqual([run(Op.State, 0)[1], run(Op.State, 1)[1]], ["[1]", "[]"]);
  assert.deepEqual(
    [run(Op.Apply, 0, "0")[0], run(Op.State, 0)[0], run(Op.State, 1)[0]],
    [Status.Panicked, Status.Invalid, Status.Ok],
  );
  assert.equal(run(Op.Load, 0, "not a snapshot")[0], Status.Invalid);
  run(Op.Drop, 1);
  assert.equal(run(Op.State, 1)[0], Status.Invalid);
});
