import { at, idOf, reject, type ChildFailed, type Context, type Ended } from "wasmactor";
import { append, entry, sibling, unchanged, type Emit, type Probe } from "./log.ts";

type Target = { type: string; id: string };

const directives = ["restart", "resume", "stop", "escalate"] as const;

export const supervise = (emit: Emit) => ({
  spawn: (probe: Probe, c: { id: string }, context: Context) =>
    unchanged(probe).spawn(sibling(context, c.id), { callback: "child_failed" }),
  child_failed: (probe: Probe, c: { failure: ChildFailed }) =>
    append(emit, probe, entry({ child_failed: idOf(c.failure.child) })),
  direct(probe: Probe, c: { id: string; directive: string }, context: Context) {
    const directive = directives.find((known) => known === c.directive);
    if (!directive) return reject("unknown_directive", "the directive must be restart, resume, stop or escalate");
    return unchanged(probe).direct(sibling(context, c.id), directive);
  },
  watch: (probe: Probe, c: Target) => unchanged(probe).watch(at(c.type, c.id), { callback: "ended" }),
  unwatch: (probe: Probe, c: Target) => unchanged(probe).unwatch(at(c.type, c.id)),
  ended: (probe: Probe, c: { ended: Ended }) => append(emit, probe, entry({ ended: idOf(c.ended.actor) })),
  stop: (probe: Probe) => unchanged(probe).stop(),
});
