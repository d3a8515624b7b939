import { test } from "node:test";
import assert from "node:assert/strict";
import { actor, raw, reply, type Int } from "wasmactor";
import { given } from "wasmactor/test";
import { checkOf } from "../src/codec/fit.ts";
import { stringify } from "../src/codec/stringify.ts";

type Counts = Record<string, bigint>;

test("any text is a key like any other, however the object was made", (t) => {
  const behaviour = actor<{ all: Counts; nested: Record<string, Counts> }>("a", { all: {}, nested: {} })
    .apply({
      seen(s, { key }: { key: string }) {
        (s.nested[key] ??= {})[key] ??= 7n;
        return { ...s, all: { ...s.all, [key]: (s.all[key] ?? 0n) + 1n } };
      },
    })
    .query({ look: (s, { key }: { key: string }) => [key in s.all, s.nested[key]?.[key] ?? "none"] });
  for (const key of ["plain", "__proto__", "constructor", "toString"]) {
    given(t, behaviour).queryWith("look", { key }, [false, "none"]);
    given(t, behaviour, ["seen", { key }], ["seen", { key }])
      .state(raw(`{"all":{"${key}":2},"nested":{"${key}":{"${key}":7}}}`))
      .queryWith("look", { key }, [true, 7]);
  }
});

test("a computed key keeps its order of evaluation, its receiver and its short cut", () => {
  const calls: string[] = [];
  const noted = (key: string) => (calls.push(key), key);
  const find = (o?: { all: Record<string, Counts> }) => o?.all[noted("a")]?.[noted("b")];
  assert.deepEqual([find(), find({ all: {} }), find({ all: { a: { b: 1n } } })], [undefined, undefined, 1n]);
  assert.deepEqual(calls, ["a", "a", "b"]);
  const [method, type] = ["join", "Map"] as const;
  assert.equal([1, 2][method](), "1,2");
  assert.equal(new globalThis[type]().size, 0);
});

test("a reply, a query or a state that does not fit its type names the field", (t) => {
  const behaviour = actor<{ totals: Counts; _hidden: Int }>("a", { totals: {}, _hidden: 0.5 })
    .apply({ doubled: (s, n: bigint) => ({ ...s, totals: { n: 2n * n } }) })
    .decide(() => ({ go: () => reply<{ list: Int[] }>({ list: [1, "2" as never] }) }))
    .query({ totals: (s) => s.totals, nothing: (s) => s.totals["none"] });
  given(t, behaviour).state({ totals: {} }).query("nothing", null).when("go").panicked('the reply: field "list[1]"');
  const overflowed = given(t, behaviour, ["doubled", 2n ** 63n - 1n]);
  assert.throws(() => overflowed.state({}), /the state: field "totals.n": want an integer/);
  assert.throws(() => overflowed.query("totals", {}), /the reply: field "n": want an integer/);
});

test("null is an absent optional field, unless its type has null", (t) => {
  type Input = { note?: string; kept?: string | null; id: string };
  const behaviour = actor("a", 0).decide(() => ({ go: (_, c: Input) => reply(Object.keys(c)) }));
  given(t, behaviour).when<string>("go", { note: null, kept: null, id: "" }).replied(["kept", "id"]);
  given(t, behaviour).when<string>("go", { id: null }).invalid('field "id"');
});

test("a float keeps the sign of its zero, and an integer has none", () => {
  const check = checkOf({ is: "tuple", of: [{ is: "number" }, { is: "integer", range: "int" }] }, "it");
  assert.equal(check([-0, -0], stringify([-0, -0])), "[-0,0]");
});
