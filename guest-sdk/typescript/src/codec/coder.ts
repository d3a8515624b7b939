import type { Guide } from "./parse.ts";

/** Reads and writes the values of one shape. Either throws a Misfit for any other. */
export interface Coder extends Guide {
  /** `exact` says that `json` is from parseExactly, and so may hold Numerals. */
  read(json: unknown, exact: boolean): unknown;
  write(value: unknown): string;
  /** What a missing field is, in an event. */
  zero(): unknown;
}

/** Thrown for a number that `JSON.parse` may have rounded, to have the text read again exactly. */
export const mayBeRounded = Symbol("may be rounded");
