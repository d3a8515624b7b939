// Snapshot versions, and reading a snapshot that an earlier version wrote.
import type { Converter } from "../behaviour.ts";
import { misfitOf } from "../codec/fit.ts";
import type { Misfit } from "../codec/misfit.ts";
import type { Shape, Signature } from "../codec/shape.ts";
import { pack, unpack } from "../codec/snapshot.ts";
import type { Tables } from "./tables.ts";
import { titleOf } from "./title.ts";

export interface Migration {
  title: string;
  /** As the author gave it. */
  version: string;
  /** Whether that is the manifest's whole text, so that nothing vouches for the old state's type. */
  whole: boolean;
  misfit: (old: unknown) => Misfit | undefined;
  convert: Converter;
}

/**
 * Returns the manifest's text. Stored snapshots are found by it, so it must never change for the same source.
 * With the shape in it, forgetting to change the version costs only a replay.
 */
export const snapshotVersionOf = (version: string, state: Shape): string => `${version}+js${hash(JSON.stringify(state))}`;

/** Throws for a mistake in it. */
export function addMigration(tables: Tables, version: string, convert: Converter, signature: Signature): void {
  const title = titleOf("migration", version, convert, signature);
  if (!version) throw new TypeError(`${title}: name the snapshotVersion that the earlier build had`);
  const whole = /.\+js[0-9a-f]{1,16}$/.test(version);
  if (!whole && signature.input.is === "any")
    throw new TypeError(
      `${title}: declare the old state's type, or give the whole snapshot_version of the earlier build's manifest`,
    );
  const text = whole ? version : snapshotVersionOf(version, signature.input);
  if (text === tables.snapshotVersion)
    throw new TypeError(`${title} would never run, since this build's own snapshots match; change snapshotVersion`);
  const other = tables.migrations.get(text);
  if (other) throw new TypeError(`${title} and ${other.title} read the same snapshots; remove one`);
  tables.migrations.set(text, { title, version, whole, convert, misfit: misfitOf(signature.input) });
}

export function migrate({ convert }: Migration, old: unknown): unknown {
  const state = convert(old);
  if (state === undefined) throw new TypeError("the migration returned nothing; return the current state");
  // A copy, so that actors share nothing that the function has taken from the module's variables.
  return unpack(pack(state));
}

/** FNV-1a. */
function hash(text: string): string {
  let sum = 0xcbf29ce484222325n;
  for (let i = 0; i < text.length; i++) sum = BigInt.asUintN(64, (sum ^ BigInt(text.charCodeAt(i))) * 0x100000001b3n);
  return sum.toString(16);
}
