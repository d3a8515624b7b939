/**
 * Tests several actors together, over time, under the host's own rules and with no Wasm.
 * It needs `wasmactord` on PATH, or named by $WASMACTORD. Await each call: it ends once
 * the actors have done all that they can without time passing.
 */
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { at, type Address } from "../address.ts";
import type { Definition } from "../behaviour.ts";
import { stringify } from "../codec/stringify.ts";
import { millis, type Duration } from "../duration.ts";
import { Connection, Refusal } from "./connection.ts";
import { assertSame, messagesAsJson } from "./messages.ts";
import type { Test } from "./native.ts";
import { Sent, type HostMessage } from "./sent.ts";

export type { HostMessage, Sent, World };

export interface Mailbox {
  status: string;
  depth: number;
  stashed: number;
  explanation: string;
  advice?: string;
  head?: HostMessage;
}

export interface Timer {
  name: string;
  command: string;
  body: unknown;
  due: string;
}

/** A request that waits for its response. */
export interface PendingFetch {
  /** The same on every try. */
  message_id: string;
  endpoint: string;
  method: string;
  path: string;
  body?: unknown;
}

/** Starts a host with these behaviours, at 2030-01-01 00:00 UTC. A refusal that the test never expects fails it. */
export async function world(t: Test, ...behaviours: Definition[]): Promise<World> {
  const started = new World(t);
  for (const behaviour of behaviours) await started.deploy(behaviour);
  return started;
}

/** One host, and a clock that moves only when told to. */
class World {
  readonly #host: Connection;
  readonly #sent: Sent[] = [];
  #now = Date.UTC(2030, 0, 1);

  constructor(t: Test) {
    this.#host = new Connection((line) => t.diagnostic(line));
    t.after(() => {
      this.#host.close();
      const overlooked = this.#sent.filter((sent) => sent.refused && !sent.claimed);
      if (overlooked.length) assert.fail(`${overlooked.join("\n")}\nif that is meant, expect it with rejected`);
    });
  }

  /** The time that actors see. */
  get now(): Date {
    return new Date(this.#now);
  }

  /** Adds a type, or replaces its code. */
  deploy(behaviour: Definition, type = behaviour.name): Promise<void> {
    return this.#act({ do: "deploy", guest: this.#host.register(behaviour), type });
  }

  /** Changes a type's settings as an operator would, as in `{ on_failure: "stop" }`. */
  set(type: string, settings: object): Promise<void> {
    return this.#act({ do: "set", type, body: settings });
  }

  /** Sends a command from a caller outside, who waits for the reply. */
  ask(to: Address, command: string, body: unknown = {}, { key }: { key?: string } = {}): Promise<Sent> {
    return this.#send({ do: "ask", actor: to, name: command, body, key });
  }

  /** Sends a command from a caller outside, who does not wait. */
  tell(
    to: Address,
    command: string,
    body: unknown = {},
    { key, after = 0 }: { key?: string; after?: Duration } = {},
  ): Promise<Sent> {
    return this.#send({ do: "tell", actor: to, name: command, body, key, ms: millis(after) });
  }

  /** Lets time pass. Timers, time-outs and retries happen on the way, each at its own time. */
  async advance(time: Duration): Promise<void> {
    this.#now = await this.#act({ do: "advance", ms: millis(time) });
  }

  /** Crashes the host, so that every state is rebuilt from what was stored. */
  async restart(downtime: Duration = 0): Promise<void> {
    this.#now = await this.#act({ do: "restart", ms: millis(downtime) });
  }

  /** Lets a stopped or retrying actor try its mail again, now. */
  resume(actor: Address): Promise<void> {
    return this.#act({ do: "resume", actor });
  }

  /** Makes an actor's first message a dead letter, and lets the actor go on. */
  skip(actor: Address): Promise<void> {
    return this.#act({ do: "skip", actor });
  }

  /** Queues a dead letter again. */
  redrive(letter: HostMessage): Promise<void> {
    return this.#act({ do: "redrive", message_id: letter.message_id });
  }

  /** Loads a file of `wasmactord export`, whose type must be deployed, and returns the actor's address. */
  async import(path: string): Promise<Address> {
    const { type, id } = await this.#act<{ type: string; id: string }>({ do: "import", path: resolve(path) });
    return at(type, id);
  }

  /** Returns the state that an actor had after its first `seq` events. */
  readAt(actor: Address, seq: number): Promise<unknown> {
    return this.#host.request({ do: "read", actor, seq });
  }

  /** Expects the state that an actor had after its first `seq` events. */
  async stateAt(actor: Address, seq: number, want: unknown): Promise<void> {
    assertSame(`the state of ${actor} at seq ${seq}`, await this.readAt(actor, seq), want);
  }

  /** Returns an actor's state as callers see it, or a query's result. */
  read(actor: Address, query?: string, input: unknown = {}): Promise<unknown> {
    return this.#host.request({ do: "read", actor, name: query, body: input });
  }

  /** Expects an actor's state as callers see it. */
  async state(actor: Address, want: unknown): Promise<void> {
    assertSame(`the state of ${actor}`, await this.read(actor), want);
  }

  /** Expects the result of a query that has no arguments. */
  async query(actor: Address, name: string, want: unknown): Promise<void> {
    assertSame(`query ${name} of ${actor}`, await this.read(actor, name), want);
  }

  /** Expects an actor's whole history. */
  async events(actor: Address, ...want: [name: string, body?: unknown][]): Promise<void> {
    const events = await this.#host.request<{ name: string; data: unknown }[]>({ do: "events", actor });
    assertSame(
      `the history of ${actor}`,
      events.map((event) => [event.name, event.data]),
      messagesAsJson(want),
    );
  }

  /** Expects all that a topic holds, oldest first. A value that was published with no key has an empty one. */
  async published(topic: string, ...want: [key: string, value: unknown][]): Promise<void> {
    const entries = await this.#host.request<{ key: string; data: unknown }[]>({ do: "published", topic });
    assertSame(
      `the topic ${topic}`,
      entries.map((entry) => [entry.key, entry.data]),
      want,
    );
  }

  /** Returns the requests that wait for `respond`, oldest first. A world opens no connection, and needs no endpoint set up. */
  fetches(): Promise<PendingFetch[]> {
    return this.#host.request({ do: "fetches" });
  }

  /** Answers a request as its endpoint would. After 408, 429 or 5xx it waits again, once the time of its next try has come. */
  respond(fetch: PendingFetch, status: number, body?: unknown): Promise<void> {
    return this.#act({ do: "respond", message_id: fetch.message_id, status, body });
  }

  /** Says what an actor waits for, and why. */
  mailbox(actor: Address): Promise<Mailbox> {
    return this.#host.request({ do: "mailbox", actor });
  }

  timers(actor: Address): Promise<Timer[]> {
    return this.#host.request({ do: "timers", actor });
  }

  /** Returns them all, oldest first. */
  deadLetters(): Promise<HostMessage[]> {
    return this.#host.request({ do: "dead_letters" });
  }

  async #send(request: {
    do: string;
    actor: Address;
    name: string;
    body: unknown;
    key: string | undefined;
    ms?: bigint;
  }): Promise<Sent> {
    const message = await this.#act<HostMessage>(request).catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.code === "world") throw error;
      return { status: "refused", error };
    });
    const sent = new Sent(`${request.actor} ${request.name} ${stringify(request.body)}`, message);
    this.#sent.push(sent);
    return sent;
  }

  /** Makes a request that may move other messages on. */
  async #act<T>(request: { do: string } & Record<string, unknown>): Promise<T> {
    const value = await this.#host.request<T>(request);
    for (const sent of this.#sent) {
      const { status, message_id } = sent.message;
      if (["done", "rejected", "refused"].includes(status)) continue;
      sent.message = await this.#host.request<HostMessage>({ do: "message", message_id });
    }
    return value;
  }
}
