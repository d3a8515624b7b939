import assert from "node:assert/strict";
import { test } from "node:test";
import { accept, actor, raw, reject, reply, seconds, type Answer, type Int32, type RawJson, type Uint64 } from "wasmactor";
import { given } from "wasmactor/test";
import type { Definition } from "../src/behaviour.ts";
import { untyped } from "../src/codec/codec.ts";
import { manifestOf } from "../src/guest/manifest.ts";
import { tablesOf } from "../src/guest/tables.ts";

type Handlers = Record<string, { schema: unknown; reply?: unknown; private?: boolean }>;
type Manifest = { commands: Handlers; events: Handlers; state: unknown; snapshot_version?: string; defaults: unknown };

const manifest = (behaviour: Definition) => untyped.decode(manifestOf(behaviour, tablesOf(behaviour))) as Manifest;

enum Colour {
  Red = "red",
  Blue = "blue",
}
type Tree = { children: Tree[] };
type Figure = { kind: "dot" } | { kind: "line"; length: bigint };
interface Everything {
  small: Int32;
  large: Uint64;
  flag: boolean;
  note?: string;
  parent: string | null;
  colour: Colour;
  pair: [string, number];
  tags: Set<string>;
  stock: Map<string, bigint>;
  prices: Record<string, number>;
  when: Date;
  bytes: Uint8Array;
  tree: Tree;
  figure: Figure;
  kept: RawJson;
  loose: unknown;
}

const everything: Everything = {
  small: -5,
  large: 2n ** 64n - 1n,
  flag: true,
  parent: null,
  colour: Colour.Red,
  pair: ["a", 0.5],
  tags: new Set(["x"]),
  stock: new Map([["__proto__", 2n ** 60n + 1n]]),
  prices: { tea: 2.5 },
  when: new Date(1e12),
  bytes: Uint8Array.of(0, 255),
  tree: { children: [{ children: [] }] },
  figure: { kind: "line", length: 3n },
  kept: raw('{"n":1.0}'),
  loose: [2n ** 70n, 1.5],
};

const store = actor<{ last?: Everything }>("store", {})
  .apply({ put: (_, e: Everything) => ({ last: e }) }, { put: { aliases: ["stored"] } })
  .decide((emit) => ({
    put: (_, c: Everything) => emit.put(c),
    check(state) {
      assert.deepEqual(state.last, everything);
      return accept();
    },
  }));

test("each type reaches its handler as it was sent", (t) => {
  given(t, store).when("put", everything).emitted(["put", everything]).when("check").emitted();
});

test("an event's missing fields are zero, and its unknown ones are ignored", (t) => {
  given(t, store, ["stored", raw('{"gone":1,"tags":null,"note":null,"figure":{"kind":"line"}}')]).state({
    last: {
      ...{ small: 0, large: 0, flag: false, parent: null, colour: "blue", pair: ["", 0], tags: [], stock: {}, prices: {} },
      ...{ when: new Date(0), bytes: "", tree: { children: [] }, figure: { kind: "line", length: 0 }, kept: null, loose: null },
    },
  });
});

test("a command that does not fit names its field", (t) => {
  const misfits = {
    small: 2 ** 31,
    large: -1,
    flag: undefined,
    extra: 1,
    colour: "green",
    pair: ["a"],
    when: "today",
    bytes: "!",
    figure: {},
    tree: raw("1"),
  };
  for (const [field, value] of Object.entries(misfits)) {
    given(t, store)
      .when<string>("put", { ...everything, [field]: value })
      .invalid(`field "${field}"`);
  }
});

test("an event stores only the fields that it declares, and each must fit", (t) => {
  const counter = actor("counter", 0)
    .apply({ added: (n, e: { by: Int32 }) => n + e.by })
    .decide((emit) => ({ add: (_, c: { by: number; why: string }) => emit.added(c) }), {
      add: { allowUnknownFields: true, aliases: ["plus"] },
    });
  const c = given(t, counter);
  c.when("plus", { by: 1, why: "test", unknown: 1 }).emitted(["added", { by: 1 }]);
  c.when("add", { by: 0.5, why: "test" }).panicked('event "added": field "by"');
});

test("the manifest has the schemas of the types", () => {
  const behaviour = actor("a", { shown: "", _hidden: 0 }, { onFailure: "stop", retryAfter: [seconds(1)] })
    .apply({ grown: (state, _: Tree) => state })
    .decide(() => ({
      paint: (state, c: { colour: Colour; coats?: Int32 }) => (c.coats ? reply({ done: true }) : reject("no", state.shown)),
      painted: (_, _c: { step: string; answer: Answer<string> }) => accept(),
    }));
  const { commands, events, state, defaults } = manifest(behaviour);
  assert.deepEqual(commands["paint"], {
    schema: {
      type: "object",
      properties: {
        colour: { enum: ["blue", "red"] },
        coats: { type: ["integer", "null"], minimum: -(2 ** 31), maximum: 2 ** 31 - 1 },
      },
      required: ["colour"],
      additionalProperties: false,
    },
    reply: { type: "object", properties: { done: { type: "boolean" } }, required: ["done"] },
  });
  assert.deepEqual(commands["painted"], {
    schema: { type: "object", properties: { step: { type: "string" } }, required: ["step"] },
    reply: { type: "object" },
    private: true,
  });
  const tree = { $ref: "#/$defs/t0" };
  assert.deepEqual(events["grown"]?.schema, {
    ...tree,
    $defs: {
      t0: {
        type: "object",
        properties: { children: { type: "array", items: tree } },
        required: ["children"],
        additionalProperties: false,
      },
    },
  });
  assert.deepEqual(state, { type: "object", properties: { shown: { type: "string" } }, required: ["shown"] });
  assert.deepEqual(defaults, { on_failure: "stop", retry_after: ["1000ms"] });
});

test("the snapshot version follows the state's type too", () => {
  const versions = [
    actor("a", { n: 0 }, { snapshotVersion: "1" }),
    actor("a", { n: 1 }, { snapshotVersion: "1" }),
    actor("a", { n: 0 }, { snapshotVersion: "2" }),
    actor("a", { n: 0n }, { snapshotVersion: "1" }),
    actor("a", { n: 0 }),
  ].map((behaviour) => manifest(behaviour).snapshot_version);
  assert.deepEqual(
    versions.map((version) => versions.indexOf(version)),
    [0, 0, 2, 3, 4],
  );
  assert.equal(versions[4], undefined);
});
