import assert from "node:assert/strict";
import type { Address } from "../address.ts";
import type { Behaviour, Definition } from "../behaviour.ts";
import { RawJson } from "../codec/raw.ts";
import { stringify } from "../codec/stringify.ts";
import { accept, type Decision } from "../decision.ts";
import { millis, type Duration } from "../duration.ts";
import { Effect, Notice, Status, type Frame } from "../guest/abi.ts";
import { verdict, WatchedActor, type News } from "./actor.ts";
import { describeEffect } from "./effects.ts";
import { assertSame, messagesAsJson, type Body, type Message, type Own } from "./messages.ts";
import type { Test } from "./native.ts";

/** What the commands that follow are told. */
export interface Circumstances {
  self?: Address;
  sender?: Address | undefined;
  parent?: Address | undefined;
  time?: Date;
  /** It goes up by one with each command. */
  seed?: bigint;
  attempt?: number;
  waiting?: boolean;
}

/** Whom the host names as the sender of a response. */
const fetcher = (endpoint: string): Address => `endpoint:${endpoint}/test`;

interface Outcome {
  command: string;
  result: Frame;
  events: [string, RawJson][];
  /** Those that the test has not expected yet. */
  effects: string[];
  lines: string[];
  /** Whether it was accepted, or the test has expected its refusal. */
  claimed: boolean;
}

/**
 * Starts an actor that has stored these events, which may be old ones. Until changed, its id is "test", it is 2030-01-01
 * 00:00 UTC, and commands come from a caller outside who waits for the reply, with the message ids "m1", "m2" and so on.
 */
export function given<S, E, C, Q, U = never, M = never>(
  t: Test,
  behaviour: Behaviour<S, E, C, Q, U, M>,
  ...events: NoInfer<Message<E> | U>[]
): Scenario<E, C, Q> {
  return start(t, behaviour, events as Stored[]);
}

/** Starts an actor as `given` does, but from the snapshot of an old state, given as `[version, state]`. */
export function givenState<S, E, C, Q, U, M>(
  t: Test,
  behaviour: Behaviour<S, E, C, Q, U, M>,
  old: NoInfer<M>,
  ...events: NoInfer<Message<E> | U>[]
): Scenario<E, C, Q> {
  return start(t, behaviour, events as Stored[], old as [string, unknown]);
}

type Stored = [name: string, body?: unknown];

function start<E, C, Q>(
  t: Test,
  behaviour: Definition,
  events: Stored[],
  old?: [version: string, state: unknown],
): Scenario<E, C, Q> {
  let lines: string[] = [];
  const actor = new WatchedActor(behaviour, (line) => {
    lines.push(line);
    t.diagnostic(line);
  });
  if (old) actor.migrate(...old);
  for (const [name, body = {}] of events) actor.replay(name, stringify(body));
  return new Scenario(t, actor, () => (lines = []));
}

/** One actor's story. Each expectation is about the latest command. */
export class Scenario<E, C, Q> {
  readonly #actor: WatchedActor;
  readonly #freshLog: () => string[];
  #latest: Outcome | undefined;

  /** @internal */
  constructor(t: Test, actor: WatchedActor, freshLog: () => string[]) {
    this.#actor = actor;
    this.#freshLog = freshLog;
    t.after(() => this.#checkClaimed());
  }

  /** Sets the context of the commands that follow. */
  with({ time, ...rest }: Circumstances): this {
    Object.assign(this.#actor, rest, time && { time: time.getTime() });
    return this;
  }

  /** Decides a command, and applies its events. */
  when<N extends string>(command: N, body?: NoInfer<Body<C, N>>): this {
    return this.#decide(command, body);
  }

  /** Delivers an ask's callback with the other actor's reply. */
  whenAnswered<N extends string>(from: Address, callback: N, fields: NoInfer<Own<C, N>>, reply: unknown): this {
    return this.#decide(callback, fields, { notice: Notice.Answer, about: from, reply: stringify(reply) });
  }

  /** Delivers an ask's callback with a rejection code, or one such as "timeout". */
  whenAskFailed<N extends string>(from: Address, callback: N, fields: NoInfer<Own<C, N>>, code: string, detail = ""): this {
    return this.#decide(callback, fields, { notice: Notice.Answer, about: from, code, detail });
  }

  /** Delivers a fetch's callback with the body of a 2xx response. */
  whenFetched<N extends string>(endpoint: string, callback: N, fields: NoInfer<Own<C, N>>, body: unknown = {}): this {
    return this.whenAnswered(fetcher(endpoint), callback, fields, body);
  }

  /** Delivers a fetch's callback with a code such as "http_404" or "timeout". */
  whenFetchFailed<N extends string>(endpoint: string, callback: N, fields: NoInfer<Own<C, N>>, code: string, detail = ""): this {
    return this.whenAskFailed(fetcher(endpoint), callback, fields, code, detail);
  }

  /** Delivers a watch's callback. */
  whenEnded<N extends string>(watched: Address, callback: N, fields?: NoInfer<Own<C, N>>): this {
    return this.#decide(callback, fields, { notice: Notice.Ended, about: watched });
  }

  /** Delivers a spawn's callback. */
  whenChildFailed<N extends string>(child: Address, callback: N, fields: NoInfer<Own<C, N>>, code: string, detail = ""): this {
    return this.#decide(callback, fields, { notice: Notice.ChildFailed, about: child, code, detail });
  }

  /** Expects the command to be accepted, with exactly these events. */
  emitted(...events: Message<E>[]): this {
    const outcome = this.#accepted();
    assertSame(`what ${outcome.command} stored`, outcome.events, messagesAsJson(events));
    return this;
  }

  replied(want: unknown): this {
    const { command, result } = this.#accepted();
    assertSame(`the reply to ${command}`, new RawJson((result[1] as string) || "{}"), want);
    return this;
  }

  /** Expects these effects, among any others, written as in a decider: `caused((d) => d.cancelTimer("unpaid"))`. */
  caused(effects: (start: Decision) => Decision): this {
    const outcome = this.#accepted();
    for (let d: Decision | undefined = effects(accept()); d?.step; d = d.earlier) {
      if (!d.earlier || d.step[0] <= Effect.Emit)
        assert.fail("caused takes only effects; use emitted, replied, rejected or stashed for the rest");
      const want = describeEffect(d.step);
      const found = outcome.effects.indexOf(want);
      if (found < 0) assert.fail(`${outcome.command} lacks an effect\n got: [${outcome.effects.join(", ")}]\nwant: ${want}`);
      outcome.effects.splice(found, 1);
    }
    return this;
  }

  /** Expects no effect but those that `caused` has named. */
  nothingElse(): this {
    const { command, effects } = this.#accepted();
    if (effects.length) assert.fail(`${command} also caused: ${effects.join(", ")}`);
    return this;
  }

  rejected(code: string): this {
    return this.#refused(Status.Rejected, (got) => got === code, `rejected with code ${code}`);
  }

  stashed(expiry: Duration): this {
    return this.#refused(Status.Stashed, (got) => got === millis(expiry), `stashed for ${expiry} ms`);
  }

  /** Expects the command not to reach its handler, for a reason that contains the text. */
  invalid(text: string): this {
    return this.#refused(Status.Invalid, (got) => String(got).includes(text), `invalid, mentioning ${text}`);
  }

  /** Expects the turn to fail, with a message that contains the text. */
  panicked(text: string): this {
    return this.#refused(Status.Panicked, (got) => String(got).includes(text), `to panic, mentioning ${text}`);
  }

  /** Expects a log line that contains the text. */
  logged(text: string): this {
    const { command, lines } = this.#outcome();
    if (!lines.some((line) => line.includes(text))) assert.fail(`${command} did not log "${text}"\n got: [${lines.join(", ")}]`);
    return this;
  }

  /** Expects the state as callers see it. */
  state(want: unknown): this {
    assertSame("the state", new RawJson(this.#actor.state()), want);
    return this;
  }

  /** Expects the result of a query that has no arguments. */
  query(name: keyof Q & string, want: unknown): this {
    return this.queryWith<string>(name, undefined, want);
  }

  queryWith<N extends string>(name: N, input: NoInfer<Body<Q, N>> | undefined, want: unknown): this {
    assertSame(`query ${name}`, new RawJson(this.#actor.query(name, stringify(input ?? {}))), want);
    return this;
  }

  #decide(name: string, body: unknown = {}, news?: News): this {
    this.#checkClaimed();
    const data = stringify(body);
    const lines = this.#freshLog();
    const result = this.#actor.decide(name, data, news);
    this.#freshLog();
    const claimed = result[0] === Status.Ok;
    const outcome: Outcome = { command: `${name} ${data}`, result, events: [], effects: [], lines, claimed };
    this.#latest = outcome;
    for (const effect of claimed ? (result[2] as Frame[]) : []) {
      if (effect[0] !== Effect.Emit) {
        outcome.effects.push(describeEffect(effect));
        continue;
      }
      const [, event, text] = effect as [number, string, string];
      outcome.events.push([event, new RawJson(text)]);
      this.#actor.apply(event, text);
    }
    return this;
  }

  #outcome(): Outcome {
    return this.#latest ?? assert.fail("there is no command to expect that of; call when first");
  }

  #accepted(): Outcome {
    const outcome = this.#outcome();
    outcome.claimed = true;
    if (outcome.result[0] !== Status.Ok) assert.fail(`${outcome.command} ${verdict(outcome.result)}\nwant it accepted`);
    return outcome;
  }

  #refused(status: Status, matches: (first: string | bigint) => boolean, want: string): this {
    const outcome = this.#outcome();
    outcome.claimed = true;
    const [got, first] = outcome.result;
    if (got !== status || !matches(first as string | bigint))
      assert.fail(`${outcome.command} ${verdict(outcome.result)}\nwant it ${want}`);
    return this;
  }

  #checkClaimed(): void {
    if (this.#latest && !this.#latest.claimed) this.#accepted();
  }
}
