import type { Definition } from "../behaviour.ts";
import type { Fields } from "../codec/put.ts";
import { schemaOf } from "../codec/schema.ts";
import type { Shape, Signature } from "../codec/shape.ts";
import { stringify } from "../codec/stringify.ts";
import { millis } from "../duration.ts";
import { checkIndexes } from "./indexes.ts";
import type { Entry, Tables } from "./tables.ts";

/** A field of the state that is kept, but not shown to callers. */
export const isHidden = (field: string): boolean => field.startsWith("_");

export function manifestOf({ name, settings }: Definition, tables: Tables): string {
  const { onFailure, retryAfter, indexes, keepEvents, expireAfter } = settings;
  const shown = shownShape(tables.stateShape);
  checkIndexes(indexes ?? [], shown);
  if (keepEvents !== undefined && !(Number.isSafeInteger(keepEvents) && keepEvents > 0))
    throw new TypeError("keepEvents must be a whole number from 1 on; leave it out to keep all");
  if (expireAfter !== undefined && !millis(expireAfter)) throw new TypeError("expireAfter must be positive");
  const upcasters = [...tables.upcasters].map(([as, { event, signature }]) => ({ event, as, schema: storedSchemaOf(signature) }));
  return stringify({
    type: name,
    commands: describe(tables.command),
    events: new Map([...tables.event].map(([event, { signature }]) => [event, { schema: storedSchemaOf(signature) }])),
    queries: describe(tables.query),
    state: schemaOf(shown),
    upcasters: upcasters.length ? upcasters : undefined,
    snapshot_version: tables.snapshotVersion,
    snapshot_migrations: tables.migrations.size ? [...tables.migrations.keys()] : undefined,
    defaults: {
      on_failure: onFailure,
      retry_after: retryAfter?.map((wait) => `${millis(wait)}ms`),
      indexes,
      keep_events: keepEvents,
      expire_after: expireAfter && `${millis(expireAfter)}ms`,
    },
  });
}

/** Describes an event as it is written, not as it is read: the host tells versions apart by their fields. */
export const storedSchemaOf = (event: Signature): Fields => schemaOf(event.input, "strict");

function describe(table: Map<string, Entry>): Map<string, unknown> {
  const described = new Map<string, unknown>();
  for (const [name, { signature, mode, private: isPrivate }] of table) {
    described.set(name, {
      schema: schemaOf(signature.input, mode),
      reply: signature.reply && schemaOf(signature.reply),
      private: isPrivate || undefined,
    });
  }
  return described;
}

export function shownShape(state: Shape): Shape {
  if (state.is === "union") return { ...state, of: state.of.map(shownShape) };
  if (state.is === "recursive") return { ...state, of: shownShape(state.of) };
  return state.is === "object" ? { ...state, fields: state.fields.filter((field) => !isHidden(field.name)) } : state;
}
