import assert from "node:assert/strict";
import { test } from "node:test";
import { actor, raw, type Indexable, type Int, type RawJson, type Settings } from "wasmactor";
import type { Definition } from "../src/behaviour.ts";
import { manifestOf } from "../src/guest/manifest.ts";
import { tablesOf } from "../src/guest/tables.ts";

type Part = { sku: string; parts: Part[] };
interface Order {
  status: "new" | "paid";
  total: bigint;
  lines: Int;
  due?: Date;
  main: Part | null;
  items: Part[];
  tags: Set<string>;
  counts: Record<string, number>;
  stock: Map<string, Part>;
  payment: { card: string } | { iban: string };
  extra: RawJson;
  _secret: string;
}

const blank: Order = {
  ...{ status: "new", total: 0n, lines: 0, main: null, items: [], tags: new Set(), counts: {}, stock: new Map() },
  ...{ payment: { card: "" }, extra: raw("null"), _secret: "" },
};

const defaults = (behaviour: Definition) =>
  (JSON.parse(manifestOf(behaviour, tablesOf(behaviour))) as { defaults: unknown }).defaults;
const indexing = (...indexes: Indexable<Order>[]) => defaults(actor<Order>("order", blank, { indexes }));

test("the manifest has the indexes", () => {
  const indexes: Indexable<Order>[] = ["status", "total", "lines", "due", "main.sku", "items.parts.parts.parts.sku", "tags"];
  indexes.push("counts.tea", "stock.tea.sku", "payment.iban", "extra", "extra.a.b");
  assert.deepEqual(indexing(...indexes), { indexes });
  assert.deepEqual(defaults(actor("a", { n: 0 }, { indexes: ["n"] })), { indexes: ["n"] });
});

test("settings with no indexes suit any state", () => {
  const shared: Settings = { onFailure: "stop" };
  assert.deepEqual(defaults(actor("order", blank, shared)), { on_failure: "stop" });
});

test("the compiler refuses an index that could find nothing, and so does the definition, for JavaScript", () => {
  // @ts-expect-error It is misspelt.
  assert.throws(() => indexing("staus"), /index "staus": the state shows no field "staus"; it has \[status total /);
  // @ts-expect-error It is misspelt.
  assert.throws(() => defaults(actor("a", { n: 0 }, { indexes: ["m"] })), /no field "m"/);
  // @ts-expect-error It is misspelt.
  assert.throws(() => indexing("items.skew"), /"items" shows no field "skew"; it has \[sku parts\]/);
  // @ts-expect-error It is hidden.
  assert.throws(() => indexing("_secret"), /no field "_secret"/);
  // @ts-expect-error It is not in the JSON.
  assert.throws(() => indexing("status.length"), /no field "length"/);
  // @ts-expect-error It is an object.
  assert.throws(() => indexing("main"), /holds no string/);
  // @ts-expect-error It is no list.
  assert.throws(() => defaults(actor("a", { n: 0 }, { indexes: "n" })), /must be a list/);
});

test("the definition refuses what the compiler cannot see", () => {
  assert.throws(() => indexing("items.parts.parts.skew"), /no field "skew"/);
  assert.throws(() => indexing("stock.tea"), /holds no string/);
  assert.throws(() => indexing("extra."), /name is missing/);
  assert.throws(() => indexing("tags", "tags"), /twice/);
  assert.throws(() => indexing(...Array.from({ length: 17 }, (_, n) => `counts.n${n}` as const)), /at most 16/);
});
