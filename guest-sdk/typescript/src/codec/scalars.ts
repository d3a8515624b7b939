import { mayBeRounded, type Coder } from "./coder.ts";
import { Misfit, want } from "./misfit.ts";
import { Numeral } from "./numeral.ts";
import { put, type Fields } from "./put.ts";
import { RawJson } from "./raw.ts";
import { ranges, type Range } from "./shape.ts";
import { writeAny } from "./stringify.ts";

const maxSafe = Number.MAX_SAFE_INTEGER;

function refuse(what: string): never {
  throw want(what);
}

function settleNumerals(json: unknown): unknown {
  if (typeof json !== "object" || json === null || json instanceof RawJson) return json;
  if (json instanceof Numeral) return json.untyped();
  if (Array.isArray(json)) return json.map(settleNumerals);
  const fields: Fields = {};
  for (const key of Object.keys(json)) put(fields, key, settleNumerals((json as Fields)[key]));
  return fields;
}

function readNumber(json: unknown): number {
  if (typeof json === "number") {
    if (json > maxSafe || json < -maxSafe) throw mayBeRounded;
    return json;
  }
  if (!(json instanceof Numeral)) throw want("a number");
  // A long fraction is rounded, as in any language. An integer is more likely a count or an id.
  const number = json.plain ? json.toNumber() : Number(json.text);
  if (number === undefined) throw new Misfit("a number would round it; send less, or declare the field a bigint");
  return Number.isFinite(number) ? number : refuse("a number that fits in 64 bits");
}

function readDate(json: unknown): Date {
  const date = new Date(typeof json === "string" && /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(json) ? json : NaN);
  return Number.isNaN(date.getTime()) ? refuse("a time such as 2030-01-31T09:00:00Z") : date;
}

function readBytes(json: unknown): Uint8Array {
  if (typeof json !== "string" || json.length % 4 !== 0 || /[^A-Za-z0-9+/]/.test(json.replace(/==?$/, ""))) throw want("base64");
  return Uint8Array.from(atob(json), (c) => c.charCodeAt(0));
}

export const scalars = {
  any: {
    read: (json, exact) => (exact ? settleNumerals(json) : json),
    write: (value) => writeAny(value),
    zero: () => null,
  },
  raw: {
    raw: true,
    read: (json, exact) =>
      json instanceof RawJson ? json : new RawJson(exact ? writeAny(settleNumerals(json)) : JSON.stringify(json)),
    write: (value) => writeAny(value),
    zero: () => new RawJson("null"),
  },
  string: {
    read: (json) => (typeof json === "string" ? json : refuse("a string")),
    write: (value) => (typeof value === "string" ? JSON.stringify(value) : refuse("a string")),
    zero: () => "",
  },
  boolean: {
    read: (json) => (typeof json === "boolean" ? json : refuse("true or false")),
    write: (value) => (typeof value === "boolean" ? `${value}` : refuse("true or false")),
    zero: () => false,
  },
  number: {
    read: readNumber,
    write: (value) => (typeof value === "number" ? writeAny(value) : refuse("a number")),
    zero: () => 0,
  },
  date: {
    read: readDate,
    write: (value) => (value instanceof Date ? writeAny(value) : refuse("a Date")),
    zero: () => new Date(0),
  },
  bytes: {
    read: readBytes,
    write: (value) => (value instanceof Uint8Array ? writeAny(value) : refuse("a Uint8Array")),
    zero: () => new Uint8Array(),
  },
} satisfies Record<string, Coder>;

export function literal(only: string | number | boolean | null): Coder {
  const text = JSON.stringify(only);
  return {
    read: (json) => ((json instanceof Numeral ? json.toNumber() : json) === only ? only : refuse(text)),
    write: (value) => (value === only ? text : refuse(text)),
    zero: () => only,
  };
}

export function integer(range: Range): Coder {
  const [min, max] = ranges[range];
  const big = max > maxSafe;
  const low = Math.max(Number(min), -maxSafe);
  const high = Math.min(Number(max), maxSafe);
  const wanted = `an integer from ${min} to ${max}`;
  return {
    read(json) {
      if (typeof json === "number") {
        if (json >= low && json <= high && json % 1 === 0) return big ? BigInt(json) : json + 0;
        if (json > maxSafe || json < -maxSafe) throw mayBeRounded;
      }
      const value = json instanceof Numeral ? json.toBigInt() : undefined;
      if (value === undefined || value < min || value > max) throw want(wanted);
      return big ? value : Number(value);
    },
    write(value) {
      if (typeof value === "bigint" && value >= min && value <= max) return `${value}`;
      return typeof value === "number" && value >= low && value <= high && value % 1 === 0 ? `${value}` : refuse(wanted);
    },
    zero: () => (big ? 0n : 0),
  };
}
