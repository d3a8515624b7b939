import type { Address } from "./address.ts";

/**
 * What a handler may know besides the state and its input, valid until it returns.
 * For the turn's time, randomness and log, use `Date`, `Math.random` and `console`.
 */
export interface Context {
  /** This actor. Its type is the name deployed under. */
  readonly self: Address;
  /** The actor that sent the command, unless a caller outside did. */
  readonly sender: Address | undefined;
  /** The actor that spawned this one, if any. */
  readonly parent: Address | undefined;
  /** The same on every attempt. Store it in an event to answer a deferred reply later. */
  readonly messageId: string;
  /** How many events the actor has stored. */
  readonly seq: number;
  /** How often this command has failed before. */
  readonly attempt: number;
  /** Whether a caller waits for the reply. */
  readonly waiting: boolean;
}
