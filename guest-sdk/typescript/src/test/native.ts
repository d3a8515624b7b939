import type { Definition } from "../behaviour.ts";
import type { ContextFields, Frame } from "../guest/abi.ts";
import { createConsole } from "../guest/console.ts";
import { describeFailure } from "../guest/failure.ts";
import { createGuest } from "../guest/guest.ts";
import { seeded } from "../guest/random.ts";
import type { Operation } from "./frames.ts";

/** Set by `wasmactor-ts test`. */
declare const sdkSources: string;

/** What the kit needs of a test: the argument that `node:test` gives it. */
export interface Test {
  after(check: () => unknown): void;
  diagnostic(message: string): void;
}

const trace = (stack: string) =>
  stack
    .split("\n")
    .flatMap((line) =>
      /^\s+at /.test(line) && !line.includes(sdkSources) && !line.includes("node:") ? [line.trim().slice(3)] : [],
    );

/** Runs an instance in Node, where each operation sees the clock, the randomness and the console that it would in Wasm. */
export function nativeGuest(behaviour: Definition, log: (line: string) => void): (operation: Operation) => Frame {
  let context: ContextFields;
  const guest = createGuest(behaviour, {
    context: () => context,
    explain: (thrown, handler) => describeFailure(thrown, handler, trace),
  });
  const guestConsole = createConsole((_, line) => log(line), trace);
  return (operation) => {
    const { Date, console, performance } = globalThis;
    const { random } = Math;
    const now = () => operation.time;
    context = operation.context;
    Object.assign(globalThis, { Date: stopped(Date, now), console: guestConsole, performance: { timeOrigin: 0, now } });
    Math.random = seeded(operation.seed);
    try {
      return guest.run(operation.kind, operation.handle, operation.name, operation.data);
    } finally {
      Object.assign(globalThis, { Date, console, performance });
      Math.random = random;
    }
  };
}

function stopped(real: DateConstructor, now: () => number): DateConstructor {
  return new Proxy(real, {
    apply: () => new real(now()).toString(),
    construct: (_, values) => Reflect.construct(real, values.length ? values : [now()]) as Date,
    get: (_, key) => (key === "now" ? now : (Reflect.get(real, key) as unknown)),
  });
}
