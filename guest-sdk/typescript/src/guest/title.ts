import type { Signature } from "../codec/shape.ts";

export const cannotWait = "a turn cannot wait; make it an ordinary function, and use ask and a callback for what takes time";

/** Names a handler for messages, as in `command "pay" (order.ts:12)`. Throws if it is nothing that a turn can run. */
export function titleOf(kind: string, name: string, handler: unknown, { place }: Signature): string {
  const title = `${kind} "${name}"${place && ` (${place})`}`;
  if (typeof handler !== "function") throw new TypeError(`${title} is not a function`);
  if (handler.constructor.name === "AsyncFunction") throw new TypeError(`${title} is async, but ${cannotWait}`);
  return title;
}
