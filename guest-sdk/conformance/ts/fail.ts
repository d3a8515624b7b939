import { reply, type Context, type Decision, type Int } from "wasmactor";
import { append, type Emit, type Probe, type Valued } from "./log.ts";

const descend = (depth: number): number => descend(depth + 1) + 1;

export const fail = (emit: Emit) => ({
  crash(): Decision {
    throw new Error("the probe was asked to crash");
  },
  crash_until(probe: Probe, c: Valued & { attempt: Int }, context: Context) {
    if (context.attempt < c.attempt) throw new Error("the probe was asked to crash on this attempt");
    return append(emit, probe, c.value);
  },
  spin(): Decision {
    for (;;);
  },
  hog(): Decision {
    const kept: Uint8Array[] = [];
    for (;;) kept.push(new Uint8Array(4 << 20));
  },
  recurse: () => reply({ count: descend(0) }),
});
