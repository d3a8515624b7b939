import type { NoticeName, Signatures } from "./codec/shape.ts";
import type { Context } from "./context.ts";
import type { Decision, Directive, Empty } from "./decision.ts";
import type { Duration } from "./duration.ts";
import type { Indexes } from "./indexes.ts";

/** What holds for the whole type. */
export interface Settings {
  /** The default for a tell that fails. An operator can override it. */
  onFailure?: Directive;
  /** The default waits between the attempts of "restart". */
  retryAfter?: Duration[];
  /** Lets builds with the same version and state type share snapshots. Change it when an applier changes. */
  snapshotVersion?: string;
  /** The default for how many of its last events an actor keeps, at least. It needs a `snapshotVersion`. */
  keepEvents?: number;
  /** The default for how long an actor that has stopped itself is kept. */
  expireAfter?: Duration;
}

export interface EventOptions {
  /** Other names that it is read under, such as one that it used to have. */
  aliases?: string[];
}

export interface CommandOptions extends EventOptions {
  /** Only actors and timers may send it. */
  private?: boolean;
  /** Fields that it does not have are ignored, at any depth. */
  allowUnknownFields?: boolean;
  /** For JavaScript with no types: makes it a callback, whose news is in the field of this name. */
  callback?: NoticeName;
}

/* eslint-disable @typescript-eslint/no-explicit-any -- Each handler declares its own input, and in JavaScript need not. */
type Appliers<S> = Record<string, (state: S, event: any) => S>;
type Readers<S, R> = Record<string, (state: S, input: any, context: Context) => R>;
type Upcasters = Record<string, (old: any) => Decision>;
/* eslint-enable @typescript-eslint/no-explicit-any */

type Inputs<H> = {
  [N in keyof H]: H[N] extends (state: never, ...rest: infer P) => unknown ? (P extends [] ? Empty : P[0]) : never;
};

/** The names and bodies of the events that upcasters read. */
type OldEvents<H> = {
  [N in keyof H]: H[N] extends (...old: infer P) => unknown ? [name: N, body?: P extends [] ? Empty : P[0]] : never;
}[keyof H];

/** A function for each event, which starts a decision that stores it. */
export type Emit<E> = {
  readonly [N in keyof E]: (...event: Empty extends E[N] ? [event?: E[N]] : [event: E[N]]) => Decision<Empty>;
};

export type Handler = (state: unknown, input: unknown, context?: Context) => unknown;

/** An upcaster or a migration. */
export type Converter = (old: unknown) => unknown;

/** One call of a definition, with its types erased. */
export type Part = { options?: Partial<Record<string, CommandOptions>>; signatures?: Signatures } & (
  | { kind: "state"; initial: unknown }
  | { kind: "event" | "query"; handlers: Record<string, Handler> }
  | { kind: "command"; handlers: (emit: never) => Record<string, Handler> }
  | { kind: "upcaster"; handlers: (emit: never) => Record<string, Converter> }
  | { kind: "migration"; version: string; convert: Converter }
);

/**
 * One actor type, with the state S and the inputs of its events, commands and queries. It never changes.
 * U and M are the old events and states that it reads, for tests.
 */
export class Behaviour<S = unknown, E = unknown, C = unknown, Q = unknown, U = never, M = never> {
  constructor(
    readonly name: string,
    /** @internal */ readonly settings: Settings & Indexes<unknown>,
    /** @internal */ readonly parts: readonly Part[],
  ) {}

  /**
   * Adds events. An applier returns the next state, and may change the one that it is given.
   * It is all that a replay runs, so it must depend on nothing but its arguments.
   */
  apply<H extends Appliers<S>>(
    handlers: H,
    options?: { [N in keyof H]?: EventOptions },
  ): Behaviour<S, E & Inputs<H>, C, Q, U, M> {
    return this.with({ kind: "event", handlers, options } as Part);
  }

  /** Adds commands. A decider must not change the state. Call `apply` first, so that `emit` knows the events' types. */
  decide<H extends Readers<S, Decision>>(
    handlers: (emit: Emit<E>) => H,
    options?: { [N in keyof H]?: CommandOptions },
  ): Behaviour<S, E, C & Inputs<H>, Q, U, M> {
    return this.with({ kind: "command", handlers, options } as Part);
  }

  /** Adds reads, which must not change the state. */
  query<H extends Readers<S, unknown>>(handlers: H): Behaviour<S, E, C, Q & Inputs<H>, U, M> {
    return this.with({ kind: "query", handlers } as Part);
  }

  /**
   * Reads events as an earlier version stored them, by the names that they were stored under. Each function emits the
   * current events that an old one stands for, which their appliers then fold; `accept()` is none. A stored event goes to
   * the first of the current event and these, in the order of the calls, whose fields it has exactly.
   */
  upcast<H extends Upcasters>(handlers: (emit: Emit<E>) => H): Behaviour<S, E, C, Q, U | OldEvents<H>, M> {
    return this.with({ kind: "upcaster", handlers });
  }

  /**
   * Reads the snapshots of the build whose `snapshotVersion` this was. The old state's type may have any name, but must
   * have the fields that it had, in order. `version` may also be the whole text from that build's manifest, with its "+js".
   */
  migrate<V extends string, Old>(version: V, convert: (old: Old) => S): Behaviour<S, E, C, Q, U, M | [version: V, state: Old]> {
    return this.with({ kind: "migration", version, convert } as Part);
  }

  /** @internal The build puts a call of this after each call of a definition, with the types that it found there. */
  typed(signatures: Signatures): this {
    const last = this.parts.length - 1;
    return new Behaviour(
      this.name,
      this.settings,
      this.parts.map((part, i) => (i === last ? { ...part, signatures } : part)),
    ) as this;
  }

  private with<E2, C2, Q2, U2, M2>(part: Part): Behaviour<S, E2, C2, Q2, U2, M2> {
    return new Behaviour(this.name, this.settings, [...this.parts, part]);
  }
}

/** What every behaviour is, whatever its types. */
export type Definition = Pick<Behaviour, "name" | "settings" | "parts">;

/** Starts the actor type called `name`. Each actor begins with its own copy of `initial`. */
export function actor<S>(name: string, initial: S, settings: Settings & NoInfer<Indexes<S>> = {}): Behaviour<S> {
  return new Behaviour(name, settings, [{ kind: "state", initial }]);
}
