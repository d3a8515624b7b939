import assert from "node:assert/strict";
import { test } from "node:test";
import * as clone from "../src/engine/clone.ts";
import * as text from "../src/engine/text.ts";
import { createConsole } from "../src/guest/console.ts";
import { forSeeds } from "./chance.ts";

test("text is encoded and decoded as Node does it", () => {
  forSeeds(3000, (c) => {
    const string = c.text() + c.pick("", "\ud800", "\udc00a");
    assert.deepEqual(new text.TextEncoder().encode(string), new TextEncoder().encode(string));
    const noise = c.some(() => c.pick(0x41, 0x80, 0x90, 0xa0, 0xbf, 0xc0, 0xc2, 0xe0, 0xed, 0xf0, 0xf4, 0xf5));
    const bytes = Uint8Array.from([...Buffer.from(c.pick("", "\ufeff") + c.text()), ...noise]);
    const cut = c.below(bytes.length + 1);
    const decoder = new text.TextDecoder();
    assert.equal(
      decoder.decode(bytes.subarray(0, cut), { stream: true }) + decoder.decode(bytes.subarray(cut)),
      new TextDecoder().decode(bytes),
    );
  });
  assert.throws(() => new text.TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(0xff)), TypeError);
});

test("a value is cloned as Node does it", () => {
  const shared = { n: 1n };
  const value = {
    a: [shared],
    b: new Map([[shared, new Set([new Date(1)])]]),
    c: /x/g,
    d: new Uint16Array([1, 2]).subarray(1),
    e: new RangeError("x"),
    shared,
  };
  const copy = clone.structuredClone(value);
  assert.deepEqual(copy, structuredClone(value));
  assert.ok(copy.a[0] === copy.shared && copy.shared !== shared && copy.d.buffer !== value.d.buffer);
  assert.throws(() => clone.structuredClone({ f() {} }), { name: "DataCloneError" });
});

test("the console shows any value, at its method's level", () => {
  const lines: [number, string][] = [];
  const guest = createConsole(
    (level, line) => lines.push([level, line]),
    () => [],
  );
  const cycle: unknown[] = [];
  cycle.push(cycle);
  guest.log("%s is %d%%", "tea", 5, new Map([["n", 1n]]));
  guest.error(new TypeError("oops"), undefined, cycle);
  guest.assert(true, "unseen");
  assert.deepEqual(lines, [
    [1, 'tea is 5% Map {"n" => 1n}'],
    [3, "TypeError: oops undefined [[[[[...]]]]]"],
  ]);
});
