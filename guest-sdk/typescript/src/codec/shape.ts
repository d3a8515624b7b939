/** A TypeScript type as the build found it: what a codec and a schema are made from. */
export type Shape =
  | { is: "any" | "raw" | "string" | "boolean" | "number" | "date" | "bytes" }
  | { is: "integer"; range: Range }
  | { is: "literal"; value: string | number | boolean | null }
  | { is: "array" | "set" | "record" | "map"; of: Shape }
  | { is: "tuple" | "union"; of: Shape[] }
  | { is: "object"; fields: Field[] }
  | { is: "recursive"; id: number; of: Shape }
  | { is: "ref"; id: number };

export interface Field {
  name: string;
  shape: Shape;
  optional: boolean;
}

export const ranges = {
  int: [-(2n ** 53n) + 1n, 2n ** 53n - 1n],
  int32: [-(2n ** 31n), 2n ** 31n - 1n],
  uint32: [0n, 2n ** 32n - 1n],
  int64: [-(2n ** 63n), 2n ** 63n - 1n],
  uint64: [0n, 2n ** 64n - 1n],
} as const;

export type Range = keyof typeof ranges;

/** Strict refuses unknown fields and open ignores them. Lenient also takes missing ones as zero. */
export type Mode = "strict" | "open" | "lenient";

export type NoticeName = "answer" | "ended" | "childFailed";

/** A handler's types. */
export interface Signature {
  /** Where it is defined, as "file:line". */
  place: string;
  input: Shape;
  reply?: Shape;
  /** The field of a callback that holds its news. It is not among the input's. */
  notice?: { name: NoticeName; field: string; reply: Shape };
}

/** By handler's name. A state's type is the input of "state". */
export type Signatures = Record<string, Signature>;
