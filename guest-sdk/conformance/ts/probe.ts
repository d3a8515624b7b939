// The probe: a behaviour with a command for each thing that a guest can do, right or wrong.
import { reject, reply } from "wasmactor";
import { fail } from "./fail.ts";
import { append, count, events, unchanged, type Valued } from "./log.ts";
import { outside } from "./outside.ts";
import { supervise } from "./supervise.ts";
import { talk } from "./talk.ts";
import { wait } from "./wait.ts";

export default events
  .decide((emit) => ({
    append: (probe, c: Valued) => append(emit, probe, c.value),
    echo: (_, c: Valued) => reply(c.value),
    reject: () => reject("probe_rejected", "the probe was asked to reject this"),
    draw: (probe) => emit.drawn().reply(count(probe, 1)),
    log(probe, c: { text: string }) {
      console.log(c.text);
      return unchanged(probe);
    },
  }))
  .decide(fail)
  .decide(talk, { check_back: { private: true } })
  .decide(outside)
  .decide(wait)
  .decide(supervise)
  .query({ count: (probe) => count(probe) });
