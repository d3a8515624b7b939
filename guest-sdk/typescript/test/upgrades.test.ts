import assert from "node:assert/strict";
import { test } from "node:test";
import { accept, actor, days, raw, reject, type Decision, type Int32 } from "wasmactor";
import { given, givenState } from "wasmactor/test";
import type { Definition } from "../src/behaviour.ts";
import { Op, Status } from "../src/guest/abi.ts";
import { readOperation } from "../src/test/frames.ts";
import { nativeGuest } from "../src/test/native.ts";

function instance(behaviour: Definition) {
  const guest = nativeGuest(behaviour, assert.fail);
  return (kind: Op, name = "", data = "") =>
    guest({ ...readOperation(Buffer.of()), kind, handle: 0, name, data }) as [Status, string];
}

type Schema = { required: string[]; additionalProperties?: boolean };
type Manifest = {
  events: Record<string, { schema: Schema }>;
  upcasters: { event: string; as: string; schema: Schema }[];
  snapshot_version: string;
  snapshot_migrations: string[];
  defaults: unknown;
};
const manifest = (behaviour: Definition) => JSON.parse(instance(behaviour)(Op.Describe)[1]) as Manifest;

type Paid = { cents: Int32; note?: string };
type PaidV1 = { euros: Int32 };

const till = actor<Paid[]>("till", [], { snapshotVersion: "2", keepEvents: 100, expireAfter: days(1) })
  .apply({ paid: (all, event: Paid) => (all.push(event), all) })
  .upcast((emit) => ({
    paid: (old: PaidV1) => emit.paid({ cents: old.euros * 100 }),
    paid_in_parts: (old: { parts: PaidV1[] }) =>
      old.parts.reduce((d, part) => d.and(emit.paid({ cents: part.euros * 100 })), accept()),
  }))
  .upcast((emit) => ({ paid: (old: { cents: Int32; tip: Int32 }) => emit.paid({ cents: old.cents + old.tip, note: "tipped" }) }));

test("a stored event goes to the reader that it fits", (t) => {
  given(t, till, ["paid", { cents: 1 }], ["paid", { euros: 2 }], ["paid", { cents: 3, tip: 1 }]).state([
    { cents: 1 },
    { cents: 200 },
    { cents: 4, note: "tipped" },
  ]);
  given(t, till, ["paid", raw('{"euros":4,"gone":1}')], ["paid", raw('{"cents":5,"gone":1}')]).state([
    { cents: 400 },
    { cents: 5 },
  ]);
  given(t, till, ["paid_in_parts", { parts: [{ euros: 6 }, { euros: 7 }] }], ["paid_in_parts", { parts: [] }]).state([
    { cents: 600 },
    { cents: 700 },
  ]);
});

test("an event's schema has the fields that are written, and no others", () => {
  const { events, upcasters, defaults } = manifest(till);
  assert.deepEqual([events["paid"]?.schema.required, events["paid"]?.schema.additionalProperties], [["cents"], false]);
  assert.deepEqual(
    upcasters.map((u) => [u.event, u.as, u.schema.required, u.schema.additionalProperties]),
    [
      ["paid", "paid@1", ["euros"], false],
      ["paid_in_parts", "paid_in_parts@1", ["parts"], false],
      ["paid", "paid@2", ["cents", "tip"], false],
    ],
  );
  assert.deepEqual(defaults, { keep_events: 100, expire_after: "86400000ms" });
});

test("an event that cannot be read names its field", (t) => {
  assert.throws(() => given(t, till, ["paid", raw('{"cents":"1"}')]), /invalid: event "paid": field "cents"/);
  assert.throws(() => given(t, till, ["paid_in_parts", { parts: [{ euros: 0.5 }] }]), /invalid: .*field "parts\[0\].euros"/);
  assert.throws(
    () => given(t, till, ["paid", { euros: 2 ** 30 }]),
    /panicked: .*field "cents"[^]*in upcaster "paid" \(test.upgrades/,
  );
});

test("an upcaster can only emit", (t) => {
  const returning = (value: unknown) => () =>
    given(
      t,
      till.upcast(() => ({ gone: () => value as Decision })),
      ["gone"],
    );
  assert.throws(returning(undefined), /returned no decision/);
  assert.throws(returning(reject("no")), /can only emit/);
  assert.throws(returning(accept().stop()), /can only emit/);
});

test("mistakes in upgrades are reported", () => {
  assert.throws(
    () => manifest(till.upcast((emit) => ({ paid: (old: Paid) => emit.paid(old) }))),
    /never run, since event "paid"/,
  );
  assert.throws(() => manifest(till.migrate("2", (old: Paid[]) => old)), /own snapshots match/);
  assert.throws(() => manifest(till.migrate("1", () => [])), /declare the old state's type/);
  assert.throws(() => manifest(till.migrate("1", (_: number) => []).migrate("1", (_: number) => [])), /the same snapshots/);
  assert.throws(() => manifest(actor("a", 0, { keepEvents: 0.5 })), /keepEvents/);
  assert.throws(() => manifest(actor("a", 0, { expireAfter: 0 })), /expireAfter/);
});

type Item = { size: "small" | "large"; parts: Item[]; since?: Date };
type Cart = { items: Map<string, Item>; _total: bigint };
const first = actor<Cart>(
  "cart",
  { items: new Map([["tea", { size: "small", parts: [] }]]), _total: 7n },
  { snapshotVersion: "1" },
);

interface ItemV1 {
  size: "large" | "small";
  parts: ItemV1[];
  since?: Date;
}
type CartV1 = { items: Map<string, ItemV1>; _total: bigint };
const fromCart = (old: CartV1): Paid[] => [{ cents: Number(old._total), note: old.items.get("tea")?.size ?? "" }];

test("the snapshot version is that of the released SDK", () => {
  assert.equal(manifest(first).snapshot_version, "1+jse1bd17a1d716504a");
});

test("a migration reads what the earlier build wrote", () => {
  const old = instance(first);
  old(Op.Load);
  const [text, snapshot] = [manifest(first).snapshot_version, old(Op.Snapshot)[1]];
  for (const second of [
    till.migrate("1", fromCart),
    till.migrate<"1", CartV1>("1", (cart) => fromCart(cart)),
    till.migrate(text, fromCart),
  ]) {
    assert.deepEqual(manifest(second).snapshot_migrations, [text]);
    const run = instance(second);
    assert.equal(run(Op.Load, text, snapshot)[0], Status.Ok);
    assert.equal(run(Op.State)[1], '[{"cents":7,"note":"small"}]');
    assert.deepEqual([run(Op.Load, "0+js0", snapshot)[0], run(Op.Load, text, "torn")[0]], [Status.Invalid, Status.Invalid]);
  }
  const [status, detail] = instance(till.migrate(text, (_: { count: number }) => []))(Op.Load, text, snapshot);
  assert.equal(status, Status.Invalid);
  assert.match(detail, /field "count"/);
});

test("the kit starts from an old state", (t) => {
  const opening = [{ cents: 1 }];
  const second = till.migrate("1", (_: { euros: Int32 }) => opening).migrate("1", fromCart);
  givenState(t, second, ["1", { euros: 1 }], ["paid", { euros: 2 }]).state([{ cents: 1 }, { cents: 200 }]);
  assert.equal(opening.length, 1, "actors share what the migration returned");
  givenState(t, second, ["1", { items: new Map(), _total: 3n }]).state([{ cents: 3, note: "" }]);
  // @ts-expect-error The types know the old states.
  assert.throws(() => givenState(t, second, ["1", { euros: "1" }]), /no migration from "1"[^]*field "euros"/);
  // @ts-expect-error And the old events.
  assert.throws(() => given(t, second, ["lost", {}]), /unknown event "lost"/);
});
