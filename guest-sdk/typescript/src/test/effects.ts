import { untyped } from "../codec/codec.ts";
import { put, type Fields } from "../codec/put.ts";
import { RawJson } from "../codec/raw.ts";
import { stringify } from "../codec/stringify.ts";
import type { Frame } from "../guest/abi.ts";

/** Each kind's name and fields, in the ABI's order. A star marks JSON. */
const layouts = [
  "emit name *body",
  "tell type id command *body after",
  "ask type id command *body timeout callback *fields",
  "startTimer name command *body after every cron zone",
  "cancelTimer name",
  "deferReply limit",
  "replyTo messageId *value code message",
  "spawn type id callback *fields",
  "direct type id directive",
  "watch type id callback *fields",
  "unwatch type id",
  "stop",
  "publish topic *value key after",
  "fetch endpoint request *body timeout callback *fields",
].map((layout) => layout.split(" "));

/** Shows an effect so that two which mean the same read the same. */
export function describeEffect([kind, ...values]: Frame): string {
  const [name = "", ...fields] = layouts[kind - 1] ?? [];
  const shown = fields.flatMap((field, i) => {
    const value = values[i];
    if (!value) return [];
    return field.startsWith("*")
      ? `${field.slice(1)}=${stringify(sorted(untyped.decode(value as string)))}`
      : `${field}=${stringify(value)}`;
  });
  return [name, ...shown].join(" ");
}

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (typeof value !== "object" || value === null || value instanceof RawJson) return value;
  const fields: Fields = {};
  for (const key of Object.keys(value).sort()) put(fields, key, sorted((value as Fields)[key]));
  return fields;
}
