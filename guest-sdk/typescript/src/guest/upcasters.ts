// Reading an event as an earlier version stored it.
import type { Converter } from "../behaviour.ts";
import { codecOf, type Codec } from "../codec/codec.ts";
import type { Signature } from "../codec/shape.ts";
import { Decision } from "../decision.ts";
import { Effect } from "./abi.ts";
import type { Tables } from "./tables.ts";
import { titleOf } from "./title.ts";

export interface Upcaster {
  title: string;
  /** The name that it was stored under. */
  event: string;
  signature: Signature;
  codec: Codec;
  convert: Converter;
}

/** Throws for a mistake in it. */
export function addUpcaster(tables: Tables, event: string, convert: Converter, signature: Signature): void {
  const title = titleOf("upcaster", event, convert, signature);
  const earlier = [...tables.upcasters.values()].filter((other) => other.event === event);
  for (const other of [tables.event.get(event), ...earlier]) {
    if (other && JSON.stringify(other.signature.input) === JSON.stringify(signature.input))
      throw new TypeError(
        `${title} would never run, since ${other.title} has the same type; give the newer event another name or another field`,
      );
  }
  tables.upcasters.set(`${event}@${earlier.length + 1}`, {
    title,
    event,
    signature,
    convert,
    codec: codecOf(signature.input, "lenient"),
  });
}

/** Returns the names and bodies of the current events that an old one stands for. */
export function upcast({ convert }: Upcaster, old: unknown): [name: string, data: string][] {
  const decision = convert(old);
  if (!(decision instanceof Decision))
    throw new TypeError("the upcaster returned no decision; return emit.name(event), or accept() for none");
  const events: [string, string][] = [];
  for (let d: Decision | undefined = decision; d?.step; d = d.earlier) {
    if (!d.earlier || d.step[0] !== Effect.Emit) throw new TypeError("an upcaster can only emit, since it runs in every replay");
    events.unshift([d.step[1] as string, d.step[2] as string]);
  }
  return events;
}
