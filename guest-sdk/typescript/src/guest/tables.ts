import type { CommandOptions, Definition, Handler, Part } from "../behaviour.ts";
import { codecOf, type Codec } from "../codec/codec.ts";
import { checkOf, type Check } from "../codec/fit.ts";
import { Misfit } from "../codec/misfit.ts";
import type { Mode, NoticeName, Shape, Signature } from "../codec/shape.ts";
import { pack, type Table } from "../codec/snapshot.ts";
import { accepted, Decision } from "../decision.ts";
import { Effect, Notice } from "./abi.ts";
import { addMigration, snapshotVersionOf, type Migration } from "./migrations.ts";
import { titleOf } from "./title.ts";
import { addUpcaster, type Upcaster } from "./upcasters.ts";

/** A handler, ready to run. */
export interface Entry {
  /** For messages, as in `command "pay" (order.ts:12)`. */
  title: string;
  handler: Handler;
  signature: Signature;
  mode: Mode;
  codec: Codec;
  checkReply: Check;
  private: boolean;
  news: { notice: Notice; field: string; reply: Codec } | undefined;
}

export type Kind = "event" | "command" | "query";

export type Tables = Record<Kind, Map<string, Entry>> & {
  initial: Table;
  stateShape: Shape;
  snapshotVersion: string | undefined;
  /** By the name that the host sends, with apply and with load. */
  upcasters: Map<string, Upcaster>;
  migrations: Map<string, Migration>;
};

const notices: Record<NoticeName, Notice> = { answer: Notice.Answer, ended: Notice.Ended, childFailed: Notice.ChildFailed };

/** Throws for a mistake in the definition. */
export function tablesOf({ parts, settings }: Definition): Tables {
  const tables: Tables = {
    event: new Map(),
    command: new Map(),
    query: new Map(),
    initial: [],
    stateShape: { is: "any" },
    snapshotVersion: undefined,
    upcasters: new Map(),
    migrations: new Map(),
  };
  const emit: Record<string, (event?: unknown) => Decision> = {};

  for (const part of parts) {
    if (part.kind === "state") {
      if (part.initial === undefined)
        throw new TypeError("the behaviour has no initial state; pass one to actor, after the name");
      tables.initial = pack(part.initial);
      tables.stateShape = signatureOf(part, "state").input;
      if (settings.snapshotVersion) tables.snapshotVersion = snapshotVersionOf(settings.snapshotVersion, tables.stateShape);
      continue;
    }
    if (part.kind === "migration") addMigration(tables, part.version, part.convert, signatureOf(part, "state"));
    if (part.kind === "migration" || part.kind === "upcaster") continue;
    const handlers = part.kind === "command" ? part.handlers(emit as never) : part.handlers;
    for (const name of Object.keys(part.options ?? {})) {
      if (!Object.hasOwn(handlers, name))
        throw new TypeError(`there are options for the ${part.kind} "${name}", but no handler; check its name`);
    }
    for (const [name, handler] of Object.entries(handlers)) {
      const options = part.options?.[name] ?? {};
      const entry = entryOf(part.kind, name, handler, signatureOf(part, name), options);
      for (const known of [name, ...(options.aliases ?? [])]) {
        const other = tables[part.kind].get(known);
        if (other) throw new TypeError(`${entry.title} and ${other.title} both handle "${known}"; remove or rename one`);
        tables[part.kind].set(known, entry);
      }
      if (part.kind === "event") emit[name] = emitter(name, entry.signature.input);
    }
  }
  // Upcasters come last, when every current event is known.
  for (const part of parts) {
    if (part.kind !== "upcaster") continue;
    for (const [event, convert] of Object.entries(part.handlers(emit as never)))
      addUpcaster(tables, event, convert, signatureOf(part, event));
  }
  return tables;
}

function signatureOf(part: Part, name: string): Signature {
  if (!part.signatures) {
    throw new TypeError(
      "the behaviour's types were not read; build it with `wasmactord build`, and test it with `wasmactor-ts test`",
    );
  }
  // A name that is made at run time has its collection's type.
  const signature = Object.hasOwn(part.signatures, name) ? part.signatures[name] : part.signatures["*"];
  return signature ?? { place: "", input: { is: "any" } };
}

function entryOf(kind: Kind, name: string, handler: Handler, signature: Signature, options: CommandOptions): Entry {
  const title = titleOf(kind, name, handler, signature);
  const notice =
    signature.notice ?? (options.callback && { name: options.callback, field: options.callback, reply: { is: "any" } as const });
  if (notice && !Object.hasOwn(notices, notice.name)) {
    throw new TypeError(`${title}: callback must be one of ${Object.keys(notices).join(", ")}`);
  }
  // A callback's body was written by this actor, perhaps by an earlier build.
  const mode = kind === "event" || notice ? "lenient" : options.allowUnknownFields ? "open" : "strict";
  const news = notice && { notice: notices[notice.name], field: notice.field, reply: codecOf(notice.reply, "lenient") };
  return {
    title,
    handler,
    signature,
    mode,
    codec: codecOf(signature.input, mode),
    checkReply: checkOf(signature.reply, "the reply"),
    private: Boolean(options.private || news),
    news,
  };
}

function emitter(name: string, shape: Shape): (event?: unknown) => Decision {
  const codec = codecOf(shape, "open");
  return (event = {}) => {
    try {
      return new Decision(accepted, [Effect.Emit, name, codec.encode(event)]);
    } catch (thrown) {
      throw Misfit.blame(thrown, `event "${name}"`);
    }
  };
}
