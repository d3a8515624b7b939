import assert from "node:assert/strict";
import { test } from "node:test";
import { raw, RawJson } from "wasmactor";
import { codecOf, untyped } from "../src/codec/codec.ts";
import { Misfit } from "../src/codec/misfit.ts";
import { ranges, type Range } from "../src/codec/shape.ts";
import { pack, unpack, type Table } from "../src/codec/snapshot.ts";
import { stringify } from "../src/codec/stringify.ts";
import { forSeeds, type Chance } from "./chance.ts";

function jsonValue(c: Chance, depth: number): unknown {
  const inner = () => jsonValue(c, depth - 1);
  const containers = depth > 0 ? [() => c.some(inner), () => Object.fromEntries(c.some(() => [c.text(), inner()]))] : [];
  return c.pick<() => unknown>(
    () => c.text(),
    () => c.pick<unknown>(null, true, false, 0, 0.1, -1e300, 5e-324, 2 ** 53 - 1, c.below(1e9) / 7),
    () => c.pick(1n, -1n) * (2n ** BigInt(53 + c.below(60)) + BigInt(c.below(1000))),
    () => raw(c.pick("1e400", "-1e-400", "0.12345678901234567890123")),
    ...containers,
    ...containers,
  )();
}

test("an untyped value comes back exactly", () => {
  forSeeds(2000, (c) => {
    const value = jsonValue(c, 3);
    assert.deepEqual(untyped.decode(stringify(value)), value);
  });
});

test("raw JSON loses only its white space", () => {
  const items = codecOf({ is: "array", of: { is: "raw" } }, "strict");
  forSeeds(1000, (c) => {
    const values = c.some(() => JSON.parse(stringify(jsonValue(c, 3))) as unknown);
    const spaced = JSON.stringify(values, null, c.pick("", " ", "\t\r"));
    assert.deepEqual(
      items.decode(spaced),
      values.map((value) => new RawJson(JSON.stringify(value))),
    );
  });
  assert.equal(items.encode(items.decode('[1.0, "\\u00e9", 1E+2]')), '[1.0,"\\u00e9",1E+2]');
});

test("a long raw field comes back unchanged", () => {
  const codec = codecOf({ is: "object", fields: [{ name: "value", shape: { is: "raw" }, optional: false }] }, "strict");
  for (const item of ["{}", "1.0", '{"b":1,"2":[]}']) {
    const text = `{"value":[${Array<string>(1000).fill(item).join()}]}`;
    assert.equal(codec.encode(codec.decode(text)), text);
  }
});

test("an integer is read in any spelling, and only within its range", () => {
  forSeeds(2000, (c) => {
    const range = c.pick(...(Object.keys(ranges) as Range[]));
    const [min, max] = ranges[range];
    const n = c.pick<bigint>(min, max, 0n, 2n ** 53n) + BigInt(c.below(5) - 2);
    const text = c.pick(`${n}`, `${n}.0`, `${n * 100n}e-2`);
    const codec = codecOf({ is: "integer", range }, "strict");
    if (n < min || n > max) {
      assert.throws(() => codec.decode(text), Misfit);
      assert.throws(() => codec.encode(n), Misfit);
      return;
    }
    assert.equal(codec.decode(text), range.endsWith("64") ? n : Number(n));
    assert.equal(codec.encode(codec.decode(text)), `${n}`);
    assert.throws(() => codec.decode(`${n}.5`), Misfit);
  });
});

test("a number refuses an integer that it would round", () => {
  const number = codecOf({ is: "number" }, "strict");
  for (const text of ["9007199254740993", "1e400"]) assert.throws(() => number.decode(text), Misfit);
  for (const n of [2 ** 53, 2 ** 70, 123456789012345680000, 1e300, 0.1]) assert.equal(number.decode(number.encode(n)), n);
});

test("what JSON cannot hold is refused, naming the field", () => {
  const cycle: unknown[] = [];
  cycle.push(cycle);
  assert.throws(() => stringify({ a: [0, { b: NaN }] }), /"a\[1\]\.b": JSON has no NaN/);
  assert.throws(() => stringify({ f() {} }), /"f": JSON has no function/);
  assert.throws(() => stringify(cycle), /contains itself/);
  assert.throws(() => raw("{"), SyntaxError);
});

const restored = <T>(state: T) => unpack(JSON.parse(JSON.stringify(pack(state))) as Table) as T;

test("a snapshot restores a state exactly", () => {
  forSeeds(1000, (c) => {
    const odd = () =>
      c.pick<unknown>(
        undefined,
        -0,
        NaN,
        -Infinity,
        "\ud800",
        new Date(c.below(1e12)),
        Uint8Array.of(0, 255),
        Object.create(null),
      );
    const any = () => c.pick(odd, () => jsonValue(c, 2))();
    const state = {
      list: c.some(any),
      map: new Map(c.some(() => [any(), any()])),
      set: new Set(c.some(any)),
      z: any(),
      a: any(),
    };
    assert.deepEqual(restored(state), state);
    assert.deepEqual(pack(restored(state)), pack(state), "the order differs");
  });
});

test("a snapshot keeps sharing, cycles and any depth", () => {
  type Link = { next?: Link };
  const last: Link = {};
  let first = last;
  for (let i = 0; i < 50_000; i++) first = { next: first };
  last.next = first;
  const copy = restored({ first, last });
  assert.ok(copy.last.next === copy.first && copy.first !== first);
  assert.throws(() => pack({ at: new URL("a:b") }), /cannot restore the URL/);
});
