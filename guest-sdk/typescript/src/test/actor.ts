import assert from "node:assert/strict";
import { idOf, typeOf, type Address } from "../address.ts";
import type { Definition } from "../behaviour.ts";
import { pack } from "../codec/snapshot.ts";
import { Notice, Op, Status, type ContextFields, type Frame } from "../guest/abi.ts";
import { tablesOf, type Tables } from "../guest/tables.ts";
import type { Operation } from "./frames.ts";
import { nativeGuest } from "./native.ts";
import { operationFor } from "./readers.ts";

// Two copies of the actor get the same events. Only the second is ever restored
// from a snapshot, so they differ once a snapshot loses something.
const live = 0;
const restored = 1;

export interface News {
  notice: Notice;
  about: Address;
  code?: string;
  detail?: string;
  reply?: string;
}

/** One actor in a test, watched for what would make a replay go wrong. */
export class WatchedActor {
  self: Address;
  sender: Address | undefined;
  parent: Address | undefined;
  time = Date.UTC(2030, 0, 1);
  seed = 0n;
  attempt = 0;
  waiting = true;

  readonly #run: (operation: Operation) => Frame;
  readonly #tables: Tables;
  #seq = 0;
  #commands = 0;
  #snapshot = "";

  constructor(behaviour: Definition, log: (line: string) => void) {
    this.self = `${behaviour.name}/test`;
    this.#run = nativeGuest(behaviour, log);
    this.#tables = tablesOf(behaviour);
    for (const handle of [live, restored]) this.#must("the initial state", { kind: Op.Load, handle });
    this.#checkSnapshots("at the start");
  }

  decide(name: string, data: string, news?: News): Frame {
    const result = this.#do({ kind: Op.Decide, name, data, context: this.#context(`m${++this.#commands}`, news) });
    this.seed++;
    this.#checkUnchanged(`command ${name}`);
    return result;
  }

  /** Starts again from the snapshot of an old state. */
  migrate(version: string, old: unknown): void {
    const named = [...this.#tables.migrations].filter(([, migration]) => migration.version === version);
    const [name] =
      named.find(([, migration]) => !migration.misfit(old)) ??
      assert.fail(
        [`no migration from "${version}" takes that state`, ...named.map(([, m]) => `${m.title}: ${String(m.misfit(old))}`)].join(
          "\n",
        ),
      );
    const data = JSON.stringify(pack(old));
    for (const handle of [live, restored]) this.#must(`the migration from ${version}`, { kind: Op.Load, handle, name, data });
    this.#checkSnapshots(`after the migration from ${version}`);
  }

  /** Applies an event that any version may have stored. */
  replay(name: string, data: string): void {
    this.apply(operationFor(this.#tables, name, data), data);
  }

  apply(name: string, data: string): void {
    for (const handle of [live, restored]) this.#must(`event ${name}`, { kind: Op.Apply, handle, name, data });
    this.#seq++;
    this.#checkSnapshots(`after event ${name}`);
  }

  query(name: string, data: string): string {
    const result = this.#must(`query ${name}`, { kind: Op.Query, name, data });
    this.#checkUnchanged(`query ${name}`);
    return result;
  }

  state(handle = live): string {
    return this.#must("the state", { kind: Op.State, handle });
  }

  #checkSnapshots(when: string): void {
    const what = `a snapshot ${when}`;
    this.#snapshot = this.#must(what, { kind: Op.Snapshot });
    const other = this.#must(what, { kind: Op.Snapshot, handle: restored });
    if (other !== this.#snapshot) {
      assert.fail(
        `${when}, the state differs from that of a copy restored from snapshots:\n    live: ${this.state()}\nrestored: ${this.state(restored)}\n` +
          "an applier must depend on nothing but its arguments, and keep nothing in the module's variables",
      );
    }
    this.#must(what, { kind: Op.Load, handle: restored, data: other });
  }

  #checkUnchanged(what: string): void {
    if (this.#must(what, { kind: Op.Snapshot }) === this.#snapshot) return;
    assert.fail(
      `${what} changed the state, which only an applier may do; emit an event instead\nbefore: ${this.state(restored)}\n after: ${this.state()}`,
    );
  }

  #context(messageId = "", news?: News): ContextFields {
    const split = (a: Address | undefined): [string, string] => (a ? [typeOf(a), idOf(a)] : ["", ""]);
    const { notice = Notice.None, about = this.sender, code = "", detail = "", reply = "" } = news ?? {};
    const waiting = Number(this.waiting && !news);
    return [
      ...split(this.self),
      this.#seq,
      messageId,
      ...split(about),
      ...split(this.parent),
      waiting,
      this.attempt,
      notice,
      code,
      detail,
      reply,
    ];
  }

  #do(operation: Partial<Operation> & { kind: Op }): Frame {
    return this.#run({
      handle: live,
      time: this.time,
      seed: this.seed,
      name: "",
      data: "",
      context: this.#context(),
      ...operation,
    });
  }

  #must(what: string, operation: Partial<Operation> & { kind: Op }): string {
    const result = this.#do(operation);
    if (result[0] !== Status.Ok) assert.fail(`${what} ${verdict(result)}`);
    return result[1] as string;
  }
}

/** Says what became of an operation. */
export function verdict([status, ...fields]: Frame): string {
  if (status === Status.Ok) return "was accepted";
  const words = ["was rejected with code", "was invalid:", "panicked:", "was stashed for (ms)"][status - Status.Rejected];
  return `${words ?? ""} ${(fields as (string | bigint)[]).join(": ")}`;
}
