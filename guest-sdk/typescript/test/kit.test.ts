import assert from "node:assert/strict";
import { test } from "node:test";
import { accept, actor, reject, seconds, type Answer } from "wasmactor";
import { given, type Test } from "wasmactor/test";
import { world } from "wasmactor/world";

let applied = 0;

const list = actor<number[]>("list", [])
  .apply({ added: (items, e: { n: number }) => [...items, e.n], counted: (items) => [...items, applied++] })
  .decide((emit) => ({
    add: (_, c: { n: number }) => emit.added(c).cancelTimer("t").reply(c.n),
    refuse: () => reject("no"),
    meddle(items) {
      items.push(1);
      return accept();
    },
    crash: () => assert.fail("asked to"),
    forward: (_, c: { to: string }, { messageId }) =>
      accept().ask(c.to, "add", { n: 7 }, { callback: "answered", fields: { messageId } }).deferReply(),
    answered: (_, c: { messageId: string; answer: Answer<number> }) =>
      c.answer.ok ? accept().replyTo(c.messageId, c.answer.reply) : accept().rejectTo(c.messageId, c.answer.code),
  }))
  .query({ at: (items, q: { index: number }) => items[q.index], pop: (items) => items.pop() });

/** Runs a story to its end, as a test of its own would be. */
async function told(story: (t: Test) => unknown): Promise<void> {
  const checks: (() => unknown)[] = [];
  try {
    await story({ after: (check) => checks.push(check), diagnostic: assert.fail });
  } finally {
    for (const check of checks) check();
  }
}

test("a scenario fails when it should", async () => {
  const added = (t: Test) => given(t, list).when("add", { n: 1 });
  const stories: [RegExp, (t: Test) => unknown][] = [
    [/stored is wrong/, (t) => added(t).emitted()],
    [/reply .* is wrong/, (t) => added(t).replied(2)],
    [/state is wrong/, (t) => added(t).state([])],
    [/query at is wrong/, (t) => added(t).queryWith("at", { index: 0 }, 2)],
    [/lacks an effect/, (t) => added(t).caused((d) => d.cancelTimer("other"))],
    [/also caused: cancelTimer/, (t) => added(t).nothingElse()],
    [/did not log/, (t) => added(t).logged("hello")],
    [/was accepted/, (t) => added(t).rejected("no")],
    [/want it rejected with code other/, (t) => given(t, list).when("refuse").rejected("other")],
    [/want it accepted/, (t) => given(t, list).when("refuse")],
    [/command meddle changed the state/, (t) => given(t, list).when("meddle")],
    [/query pop changed the state/, (t) => added(t).query("pop", 1)],
    [/nothing but its arguments/, (t) => given(t, list, ["counted"])],
  ];
  for (const [message, story] of stories) await assert.rejects(told(story), message);
});

test("in a world, a command is followed until it ends", async (t) => {
  const w = await world(t, list);
  (await w.ask("list/a", "forward", { to: "list/b" })).replied(7);
  await w.state("list/b", [7]);
  assert.equal(await w.read("list/b", "at", { index: 0 }), 7);
  const lost = (await w.ask("list/a", "forward", { to: "absent/1" })).pending();
  const late = (await w.tell("list/c", "add", { n: 1 }, { after: seconds(5) })).pending();
  await w.restart(seconds(30));
  lost.rejected("timeout");
  late.replied(1);
  assert.equal(w.now.toISOString(), "2030-01-01T00:00:30.000Z");
  (await w.ask("list/a", "add", { n: "text" })).rejected("invalid_body");
});

test("in a world, a stopped actor can be operated", async (t) => {
  const w = await world(t, list);
  await w.set("list", { on_failure: "stop" });
  const crash = await w.tell("list/a", "crash");
  await w.resume("list/a");
  assert.equal((await w.mailbox("list/a")).status, "stopped");
  await w.skip("list/a");
  crash.rejected("panic");
  const [letter] = await w.deadLetters();
  assert.ok(letter);
  await w.redrive(letter);
  crash.pending();
  assert.deepEqual(await w.timers("list/a"), []);
});

test("a world fails a test that overlooks a refusal", async () => {
  await assert.rejects(
    told(async (t) => (await world(t, list)).ask("list/a", "refuse")),
    /expect it with rejected/,
  );
});
