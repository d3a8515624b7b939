import { idOf, typeOf, type Address } from "./address.ts";
import { stringify } from "./codec/stringify.ts";
import { millis, type Duration } from "./duration.ts";
import { Effect, Status, type Frame } from "./guest/abi.ts";

/** The body of a message that has no fields. */
export type Empty = Record<string, never>;

/** What happens to an actor whose message has failed. */
export type Directive = (typeof directives)[number];
const directives = ["restart", "resume", "stop", "escalate"] as const;

/** One of this actor's commands, which comes back later with these fields and the news. */
export interface Callback {
  callback: string;
  fields?: unknown;
}

/** An HTTP request to one of the operator's endpoints. */
export interface FetchRequest {
  method: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS";
  /** Follows the endpoint's URL. It is empty, or starts with "/" or "?". Pass users' text through `encodeURIComponent`. */
  path?: string;
  /** Sent as JSON. Without it the request has no body. */
  body?: unknown;
}

/** When a timer fires: once after a delay, on a grid, or by a cron line in an IANA zone (UTC by default). */
export type Schedule = Duration | { after?: Duration; every: Duration } | { cron: string; zone?: string };

/** The kind of the step that holds the reply, which is no effect: its text, and its value to be checked. */
export const replyStep = 0;

/**
 * What a command causes, with a reply of type R. None of it has happened yet: it commits as one,
 * in the order written. Methods return a longer decision and leave their receiver as it was.
 */
export class Decision<R = unknown> {
  // Declared and not defined, as field initialisers cost an interpreter a call.
  /** @internal */ declare readonly earlier: Decision | undefined;
  /** @internal An effect or the reply; with nothing earlier, the whole result of a refusal. */
  declare readonly step: Frame | undefined;
  /** @internal Never set. The build reads the reply's schema from its type. */
  declare readonly replyType?: R;

  /** @internal */
  constructor(earlier?: Decision, step?: Frame) {
    this.earlier = earlier;
    this.step = step;
  }

  /** Adds all that another decision causes, as in `emit.paid(p).and(emit.thanked())`. */
  and<R2>(other: Decision<R2>): Decision<[R2] extends [Empty] ? R : R2> {
    const steps: Frame[] = [];
    for (let d: Decision = other; d.step; d = d.earlier) {
      if (!d.earlier) throw new TypeError(standsAlone);
      steps.push(d.step);
    }
    return steps.reduceRight<Decision>((earlier, step) => new Decision(earlier, step), this) as Decision<never>;
  }

  /** Answers the caller, if one waits. Without it the answer is `{}`. */
  reply<R2>(value: R2): Decision<R2> {
    return new Decision(this, [replyStep, stringify(value), value as never]);
  }

  /** Keeps the caller waiting for a later turn's `replyTo` or `rejectTo`. After `limit` (24 hours) it gets "no_reply". */
  deferReply(limit: Duration = 0): Decision {
    return new Decision(this, [Effect.DeferReply, millis(limit)]);
  }

  /** Answers a command whose reply was deferred. */
  replyTo(messageId: string, value: unknown = {}): Decision<R> {
    return new Decision(this, [Effect.Reply, text(messageId), stringify(value), "", ""]);
  }

  /** Rejects a command whose reply was deferred. The current command is still accepted. */
  rejectTo(messageId: string, code: string, message = ""): Decision<R> {
    return new Decision(this, [Effect.Reply, text(messageId), "", rejectionCode(code), text(message)]);
  }

  /** Sends a command, at once or after a delay, and expects nothing back. If it is rejected it becomes a dead letter. */
  tell(to: Address, command: string, body: unknown = {}, { after = 0 }: { after?: Duration } = {}): Decision<R> {
    return new Decision(this, [Effect.Tell, typeOf(to), idOf(to), text(command), stringify(body), millis(after)]);
  }

  /** Sends a command and never blocks. The callback gets an `Answer`: after `timeout`, 30 seconds by default, at the latest. */
  ask(to: Address, command: string, body: unknown, then: Callback & { timeout?: Duration }): Decision<R> {
    const timeout = millis(then.timeout ?? 0);
    return new Decision(this, [Effect.Ask, typeOf(to), idOf(to), text(command), stringify(body), timeout, ...callback(then)]);
  }

  /** Adds a value to a topic, at once or after a delay. Values with the same key stay in order; with none, no order is promised. */
  publish(topic: string, value: unknown, { key = "", after = 0 }: { key?: string; after?: Duration } = {}): Decision<R> {
    return new Decision(this, [Effect.Publish, text(topic), stringify(value), text(key), millis(after)]);
  }

  /**
   * Calls an endpoint that the operator has named, and never blocks. The host retries, with one idempotency key.
   * The callback gets an `Answer` with the response's body: after `timeout`, 30 seconds by default, at the latest.
   */
  fetch(endpoint: string, { method, path = "", body }: FetchRequest, then: Callback & { timeout?: Duration }): Decision<R> {
    const line = `${text(method)} ${text(path)}`;
    const data = body === undefined ? "" : stringify(body);
    return new Decision(this, [Effect.Fetch, text(endpoint), line, data, millis(then.timeout ?? 0), ...callback(then)]);
  }

  /** Delivers a command to this actor later. It replaces any timer of that name. */
  startTimer(name: string, when: Schedule, command: string, body?: unknown): Decision<R> {
    const data = body === undefined ? "{}" : stringify(body);
    const step: Frame = [Effect.StartTimer, text(name), text(command), data, 0n, 0n, "", ""];
    if (typeof when !== "object") {
      step[4] = millis(when);
    } else if ("cron" in when && when.cron) {
      step[6] = text(when.cron);
      step[7] = text(when.zone ?? "");
    } else if ("every" in when && when.every > 0) {
      step[4] = millis(when.after ?? when.every);
      step[5] = millis(when.every);
    } else {
      throw new RangeError(`timer "${name}" would never repeat; give it a positive interval or a cron line`);
    }
    return new Decision(this, step);
  }

  /** Cancels a timer, even one that is already due. */
  cancelTimer(name: string): Decision<R> {
    return new Decision(this, [Effect.CancelTimer, text(name)]);
  }

  /** Makes an actor this one's child. The callback gets a `ChildFailed` each time that the child escalates. */
  spawn(child: Address, onFailure?: Callback): Decision<R> {
    return new Decision(this, [Effect.Spawn, typeOf(child), idOf(child), ...(onFailure ? callback(onFailure) : ["", ""])]);
  }

  /** Tells a child that has escalated what to do. */
  direct(child: Address, directive: Directive): Decision<R> {
    const number = directives.indexOf(directive) + 1;
    if (!number) throw new TypeError(`the directive must be one of ${directives.join(", ")}`);
    return new Decision(this, [Effect.Direct, typeOf(child), idOf(child), number]);
  }

  /** The callback gets an `Ended` once, when the other actor stops. */
  watch(other: Address, then: Callback): Decision<R> {
    return new Decision(this, [Effect.Watch, typeOf(other), idOf(other), ...callback(then)]);
  }

  /** Undoes `watch`. */
  unwatch(other: Address): Decision<R> {
    return new Decision(this, [Effect.Unwatch, typeOf(other), idOf(other)]);
  }

  /** Ends this actor after the turn: its timers are cancelled, its children stop and its watchers are told. */
  stop(): Decision<R> {
    return new Decision(this, [Effect.Stop]);
  }
}

export const standsAlone =
  "reject and stash change nothing, so nothing can be chained to them; start from emit or accept instead";

/** Where every decision that accepts its command starts. */
export const accepted = new Decision<Empty>();

/** Starts a decision that stores no event. */
export const accept = (): Decision<Empty> => accepted;

/** Starts a decision that answers the caller and stores no event. */
export const reply = <R>(value: R): Decision<R> => accepted.reply(value);

/** Refuses the command and changes nothing. Programs rely on the code, such as "not_paid"; people read the message. */
export function reject(code: string, message = ""): Decision<never> {
  return new Decision(undefined, [Status.Rejected, rejectionCode(code), text(message)]);
}

/** Puts the command aside until the actor's next event. After `expiry` it is a dead letter. */
export function stash(expiry: Duration): Decision<never> {
  if (expiry <= 0) throw new RangeError("a stash has no expiry; give it a positive one");
  return new Decision(undefined, [Status.Stashed, millis(expiry)]);
}

const callback = (then: Callback): string[] => [text(then.callback), stringify(then.fields ?? {})];

function rejectionCode(code: string): string {
  if (!code) throw new TypeError('a rejection has no code; give it one that callers can rely on, such as "not_paid"');
  return text(code);
}

/** A field's type decides its encoding, so what JavaScript passes for a string must be one. */
function text(value: unknown): string {
  if (typeof value !== "string") throw new TypeError(`want a string, not ${typeof value}`);
  return value;
}
