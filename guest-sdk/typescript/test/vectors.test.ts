import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { accept, actor, raw, reject, reply, stash, type Answer, type ChildFailed, type Decision, type Ended } from "wasmactor";
import { Op, Status, type Frame } from "../src/guest/abi.ts";
import { readOperation, writeFrame } from "../src/test/frames.ts";
import { nativeGuest } from "../src/test/native.ts";

type Who = { type: string; id: string };
type Notice = { kind: number; code?: string; detail?: string; reply?: string };
type Context = {
  self?: Who;
  seq?: number;
  message_id?: string;
  sender?: Who;
  parent?: Who;
  waiting?: boolean;
  attempt?: number;
  notice?: Notice;
};
type Operation = { kind: number; handle?: number; time?: number; seed?: number; name?: string; data?: string; context?: Context };

const vectors = JSON.parse(readFileSync("../../abi/testdata/vectors.json", "utf8")) as {
  ops: { name: string; value: Operation; hex: string }[];
  results: { name: string; hex: string }[];
};

test("operations are read as the reference writes them", () => {
  assert.ok(vectors.ops.length);
  for (const { name, value, hex } of vectors.ops) {
    const { context: c = {}, seed = 0, ...fields } = value;
    const who = (address?: Who) => [address?.type ?? "", address?.id ?? ""];
    const { kind = 0, code = "", detail = "", reply = "" } = c.notice ?? {};
    const context = [
      ...who(c.self),
      c.seq ?? 0,
      c.message_id ?? "",
      ...who(c.sender),
      ...who(c.parent),
      Number(c.waiting ?? 0),
      c.attempt ?? 0,
      kind,
      code,
      detail,
      reply,
    ];
    assert.deepEqual(
      readOperation(Buffer.from(hex, "hex")),
      { handle: 0, time: 0, name: "", data: "", ...fields, seed: BigInt(seed), context },
      name,
    );
  }
});

test("decisions are written as the reference reads them", () => {
  const to = "stock/é/1";
  const scored = { callback: "scored", fields: { tag: 1 } };
  let decisions: Record<string, Decision> = {};
  const behaviour = actor("vectors", 0)
    .apply({ paid: (n, _: { n: number }) => n, thanked: (n) => n })
    .decide((emit) => {
      decisions = {
        ok: accept(),
        "reply and two events": reply({ status: "paid" }).and(emit.paid({ n: 1 }).and(emit.thanked())),
        rejected: reject("no", "never"),
        stashed: stash(60_000),
        tell: accept().tell(to, "reserve", {}, { after: 4.2 }),
        ask: accept().ask(to, "score", {}, { ...scored, timeout: 1000 }),
        "cron timer": accept().startTimer("t", { cron: "0 9 * * *", zone: "Asia/Tokyo" }, "tick"),
        "cancel timer": accept().cancelTimer("t"),
        "defer reply": accept().deferReply(1000n),
        "deferred reply": accept().replyTo("m1", raw("true")),
        "deferred rejection": accept().rejectTo("m1", "no", "never"),
        spawn: accept().spawn(to, { callback: "hurt" }),
        direct: accept().direct(to, "resume"),
        watch: accept().watch(to, { callback: "gone" }),
        unwatch: accept().unwatch(to),
        stop: accept().stop(),
        publish: accept().publish("news", { n: 1 }, { key: "é/1" }),
        "delayed publish": accept().publish("news", { n: 1 }, { after: 5 }),
        fetch: accept().fetch("bank", { method: "POST", path: "/charges?x=1", body: { n: 1 } }, { ...scored, timeout: 1000 }),
        "fetch with no body": accept().fetch("bank", { method: "GET", path: "/rates" }, scored),
      };
      return {
        show: (_, name: string) => decisions[name] as Decision,
        tick: accept,
        scored: (_, _c: { answer: Answer }) => accept(),
        hurt: (_, _c: { failure: ChildFailed }) => accept(),
        gone: (_, _c: { ended: Ended }) => accept(),
      };
    });
  // No decision gives these.
  const frames: Record<string, Frame> = {
    invalid: [Status.Invalid, "unknown event"],
    panicked: [Status.Panicked, "oops"],
    "repeating timer": [Status.Ok, "", [[4, "t", "tick", "{}", -1n, 2n ** 32n, "", ""]]],
  };
  const run = nativeGuest(behaviour, assert.fail);
  const blank = readOperation(Buffer.of());
  run({ ...blank, kind: Op.Load });
  assert.ok(vectors.results.length);
  for (const { name, hex } of vectors.results) {
    const frame = frames[name] ?? run({ ...blank, kind: Op.Decide, name: "show", data: JSON.stringify(name) });
    assert.equal(writeFrame(frame).toString("hex"), hex, name);
  }
});
