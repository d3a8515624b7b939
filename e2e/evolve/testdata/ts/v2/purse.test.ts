import assert from "node:assert/strict";
import { test } from "node:test";
import { given, givenState } from "wasmactor/test";
import { world } from "wasmactor/world";
import purse from "./purse.ts";

test("what the first version stored is read", (t) => {
  given(t, purse, ["paid", { euros: "5" }]).state({ cents: 500, labels: [], migrated: false });
  givenState(t, purse, ["1", { euros: 5n, notes: [] }]).state({ cents: 500, labels: [], migrated: true });
});

test("an exported history is replayed", async (t) => {
  const w = await world(t, purse);
  const ada = await w.import("../../ada.jsonl");
  await w.stateAt(ada, 1, { cents: 500, labels: [], migrated: false });
  (await w.ask(ada, "pay", { cents: 25 })).replied({});
  await w.state(ada, { cents: 725, labels: ["old"], migrated: false });
  await w.stateAt(ada, 3, { cents: 700, labels: ["old"], migrated: false });
  await assert.rejects(w.import("../../ada.jsonl"), /already has events/);
});

test("a trimmed history starts from the snapshot that the first version wrote in Wasm", async (t) => {
  const w = await world(t, purse);
  await w.state(await w.import("trimmed.jsonl"), { cents: 700, labels: ["old"], migrated: true });
});
