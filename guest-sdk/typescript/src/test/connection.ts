import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Definition } from "../behaviour.ts";
import { untyped } from "../codec/codec.ts";
import { stringify } from "../codec/stringify.ts";
import { readOperation, writeFrame } from "./frames.ts";
import { nativeGuest } from "./native.ts";

/** The host's refusal of a request. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    readonly detail: string,
  ) {
    super(`${code}: ${detail}`);
  }
}

/** A `wasmactord world` process, and the instances that it asks this one to run. */
export class Connection {
  readonly #program = process.env["WASMACTORD"] || "wasmactord";
  readonly #child = spawn(this.#program, ["world"], { stdio: ["pipe", "pipe", "inherit"] });
  readonly #lines = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
  readonly #guests: Definition[] = [];
  readonly #instances = new Map<string, ReturnType<typeof nativeGuest>>();
  readonly #log: (line: string) => void;
  #failure: Error | undefined;
  #busy = false;

  constructor(log: (line: string) => void) {
    this.#log = log;
    // A test that fails may never close its world, which must not keep it running.
    this.#child.unref();
    (this.#child.stdin as Socket).unref();
    this.#setBusy(false);
    this.#child.on("error", (error) => (this.#failure = error));
    this.#child.stdin.on("error", (error) => (this.#failure ??= error));
  }

  /** Returns the number by which the world knows a behaviour. */
  register(behaviour: Definition): number {
    return this.#guests.push(behaviour) - 1;
  }

  async request<T>(request: { do: string } & Record<string, unknown>): Promise<T> {
    if (this.#busy) throw new Error("the world does one thing at a time; await each call");
    this.#setBusy(true);
    try {
      for (let line = await this.#exchange(stringify(request)); ;) {
        const [word = "", guest = "", instance = "", hex = ""] = line.split(" ", 4);
        if (word === "run") {
          line = await this.#exchange(this.#run(Number(guest), instance, hex));
          continue;
        }
        const value = untyped.decode(line.slice(word.length));
        if (word === "ok") return value as T;
        const { code, detail } = value as { code: string; detail: string };
        throw new Refusal(code, detail);
      }
    } finally {
      this.#setBusy(false);
    }
  }

  close(): void {
    this.#child.stdin.end();
  }

  #setBusy(busy: boolean): void {
    this.#busy = busy;
    (this.#child.stdout as Socket)[busy ? "ref" : "unref"]();
  }

  #run(guest: number, instance: string, hex: string): string {
    const behaviour = this.#guests[guest] as Definition;
    const run = this.#instances.get(instance) ?? nativeGuest(behaviour, (line) => this.#log(`${behaviour.name}: ${line}`));
    this.#instances.set(instance, run);
    return writeFrame(run(readOperation(Buffer.from(hex, "hex")))).toString("hex");
  }

  async #exchange(line: string): Promise<string> {
    this.#child.stdin.write(`${line}\n`);
    const next = await this.#lines.next();
    if (!next.done) return next.value;
    throw new Error(
      `\`${this.#program} world\` ${this.#failure ? "did not start" : "ended"}; put wasmactord on PATH, or set WASMACTORD to it`,
      {
        cause: this.#failure,
      },
    );
  }
}
