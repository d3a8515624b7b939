import assert from "node:assert/strict";
import type { Answer, ChildFailed, Ended } from "../callback.ts";
import { untyped } from "../codec/codec.ts";
import type { RawJson } from "../codec/raw.ts";
import { stringify } from "../codec/stringify.ts";

/** The body of the message N among M. Raw JSON always will do, for a test of what the types forbid. */
export type Body<M, N> = N extends keyof M ? M[N] | RawJson : unknown;

/** A callback's own fields. */
export type Own<M, N> = N extends keyof M
  ? { [F in keyof M[N] as M[N][F] extends Answer | Ended | ChildFailed ? never : F]: M[N][F] } | RawJson
  : unknown;

/** A name and, unless it is empty, a body. */
export type Message<M> = { [N in keyof M & string]: [name: N, body?: M[N]] }[keyof M & string] | [name: string, body: RawJson];

/** A value as the other end would see it. */
export const asJson = (value: unknown): unknown => untyped.decode(stringify(value));

export const messagesAsJson = (messages: [string, unknown?][]): unknown[] =>
  messages.map(([name, body = {}]) => [name, asJson(body)]);

/** Compares as JSON, so the order of keys does not count. */
export function assertSame(what: string, got: unknown, want: unknown): void {
  try {
    assert.deepEqual(asJson(got), asJson(want));
  } catch (error) {
    if (!(error instanceof assert.AssertionError)) throw error;
    const message = `${what} is wrong\n got: ${stringify(got)}\nwant: ${stringify(want)}`;
    throw new assert.AssertionError({
      message,
      actual: error.actual,
      expected: error.expected,
      operator: error.operator,
      stackStartFn: assertSame,
    });
  }
}
