import type { Definition } from "../behaviour.ts";
import { schemaOf } from "../codec/schema.ts";
import type { Shape } from "../codec/shape.ts";
import { stringify } from "../codec/stringify.ts";
import { millis } from "../duration.ts";
import { checkIndexes } from "./indexes.ts";
import type { Entry, Tables } from "./tables.ts";

/** A field of the state that is kept, but not shown to callers. */
export const isHidden = (field: string): boolean => field.startsWith("_");

export function manifestOf({ name, settings }: Definition, tables: Tables): string {
  const { onFailure, retryAfter, snapshotVersion, indexes } = settings;
  const shown = shownShape(tables.stateShape);
  checkIndexes(indexes ?? [], shown);
  return stringify({
    type: name,
    commands: describe(tables.command),
    events: describe(tables.event),
    queries: describe(tables.query),
    state: schemaOf(shown),
    // With the shape in it, forgetting to change the version costs only a replay.
    snapshot_version: snapshotVersion ? `${snapshotVersion}+js${hash(JSON.stringify(tables.stateShape))}` : undefined,
    defaults: { on_failure: onFailure, retry_after: retryAfter?.map((wait) => `${millis(wait)}ms`), indexes },
  });
}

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

/** FNV-1a. */
function hash(text: string): string {
  let sum = 0xcbf29ce484222325n;
  for (let i = 0; i < text.length; i++) sum = BigInt.asUintN(64, (sum ^ BigInt(text.charCodeAt(i))) * 0x100000001b3n);
  return sum.toString(16);
}
