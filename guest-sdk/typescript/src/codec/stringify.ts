import { Misfit, want } from "./misfit.ts";
import type { Fields } from "./put.ts";
import { RawJson } from "./raw.ts";

/** Ends a cycle well before the stack does. */
const maxDepth = 500;

/** Like `JSON.stringify`, with bigints, maps, sets and bytes, and refusing what that would quietly change. */
export function stringify(value: unknown): string {
  try {
    return writeAny(value);
  } catch (thrown) {
    throw Misfit.blame(thrown, "the value");
  }
}

export function writeAny(value: unknown, depth = 0): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "object") return value === null ? "null" : writeObject(value, depth + 1);
  if (typeof value === "number" && !Number.isFinite(value)) throw new Misfit(`JSON has no ${value}`);
  if (value === 0) return 1 / value < 0 ? "-0" : "0";
  if (typeof value === "number" || typeof value === "bigint" || typeof value === "boolean") return `${value}`;
  if (value === undefined) return "null";
  throw new Misfit(`JSON has no ${typeof value}`);
}

function writeObject(value: object, depth: number): string {
  if (depth > maxDepth) throw new Misfit(`it contains itself, or is nested more than ${maxDepth} deep`);
  if (Object.getPrototypeOf(value) !== Object.prototype) {
    if (value instanceof RawJson) return value.text;
    if (Array.isArray(value)) return writeItems(value, (item) => writeAny(item, depth));
    if (value instanceof Set) return writeObject([...value], depth);
    if (value instanceof Map) return writeObject(fieldsOf(value), depth);
    if (value instanceof Uint8Array) return `"${btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join(""))}"`;
    if (value instanceof Date && Number.isNaN(value.getTime())) throw want("a valid Date");
    if (value instanceof Promise) throw new Misfit("it is a promise, and a turn cannot wait; use ask and a callback");
    if ("toJSON" in value && typeof value.toJSON === "function") return writeAny((value.toJSON as () => unknown)(), depth);
  }
  let text = "";
  let key = "";
  try {
    const keys = Object.keys(value);
    for (let i = 0; i < keys.length; i++) {
      key = keys[i] as string;
      const field = (value as Fields)[key];
      if (field !== undefined) text += (text ? "," : "") + JSON.stringify(key) + ":" + writeAny(field, depth);
    }
  } catch (thrown) {
    throw Misfit.within(thrown, key);
  }
  return "{" + text + "}";
}

export function writeItems(items: readonly unknown[], write: (item: unknown, index: number) => string): string {
  const texts: string[] = [];
  let i = 0;
  try {
    for (; i < items.length; i++) texts[i] = write(items[i], i);
  } catch (thrown) {
    throw Misfit.within(thrown, i);
  }
  return "[" + texts.join() + "]";
}

export function fieldsOf(map: Map<unknown, unknown>): Fields {
  for (const key of map.keys()) {
    if (typeof key !== "string" && typeof key !== "number" && typeof key !== "bigint")
      throw want("strings or numbers as a Map's keys");
  }
  return Object.fromEntries(map) as Fields;
}
