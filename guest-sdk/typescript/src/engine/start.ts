// The first code to run in QuickJS. It runs during the build, and instances start with the memory that it leaves.
import { Behaviour } from "../behaviour.ts";
import type { Runtime } from "../guest/abi.ts";
import { createConsole } from "../guest/console.ts";
import { describeFailure, located } from "../guest/failure.ts";
import { createGuest, type Guest } from "../guest/guest.ts";
import { seeded } from "../guest/random.ts";
import { structuredClone } from "./clone.ts";
import { builtIns, freeze } from "./freeze.ts";
import { glue, Request } from "./glue.ts";
import { trace } from "./places.ts";
import { TextDecoder, TextEncoder } from "./text.ts";

/** Serves the behaviour that `load` returns, or ends the build with what went wrong. */
export function start(load: () => unknown): void {
  installGlobals();
  const shared = builtIns();
  try {
    const behaviour = load();
    if (!(behaviour instanceof Behaviour))
      throw new TypeError("its default export is not a behaviour; write `export default actor(...)`");
    const { run, running } = createGuest(behaviour, runtime);
    // Only now, so that a module may add a polyfill as it loads.
    freeze(shared);
    glue(Request.Serve, run, reporter(running));
  } catch (thrown) {
    print(describeFailure(thrown, undefined, trace));
    glue(Request.Abort);
  }
}

/** The host ends an instance that is out of fuel or memory without warning, but quotes what it has printed. */
function reporter(running: Guest["running"]): (uncatchable?: unknown) => void {
  // Once is enough, since the host tries a failed turn again in a fresh instance.
  const reported = new Set<string>();
  return (uncatchable) => {
    const handler = running();
    if (uncatchable !== undefined) {
      print(describeFailure(uncatchable, handler, trace));
    } else if (handler && !reported.has(handler)) {
      reported.add(handler);
      print(located("this turn is taking long", trace(new Error().stack ?? ""), handler));
    }
  };
}

const runtime: Runtime = {
  context: () => glue(Request.Context),
  explain(thrown, handler) {
    if (thrown !== null) return describeFailure(thrown, handler, trace);
    // QuickJS throws null if it has no room for an error. Only the host can tell that from the author's null.
    print(`panic: ${describeFailure(thrown, handler, trace)}`);
    return glue(Request.Abort);
  },
};

const print = (text: string) => glue(Request.Print, `${text}\n`);

/** `Date` needs no help: it reads the host's clock, which is the operation's time. */
function installGlobals(): void {
  let random = seeded(0n);
  Math.random = () => {
    const seed = glue(Request.Seed);
    if (seed !== undefined) random = seeded(seed);
    return random();
  };
  // The SDK's own frames use up part of the limit.
  Object.assign(Error, { stackTraceLimit: 24 });
  Object.assign(globalThis, {
    console: createConsole((level, line) => glue(Request.Log, line, level), trace),
    // The engine's own would show how long the instance has lived, which a replay cannot repeat.
    performance: { timeOrigin: 0, now: () => Date.now() },
    self: globalThis,
    structuredClone,
    TextDecoder,
    TextEncoder,
  });
}
