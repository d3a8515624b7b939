import { at, idOf, raw, reply, type Answer, type CheckBack, type Context, type RawJson, type Verdict } from "wasmactor";
import { append, entry, sibling, unchanged, type Emit, type Probe } from "./log.ts";

type Message = { type: string; id: string; command: string; body: RawJson };

export const talk = (emit: Emit) => ({
  send: (probe: Probe, c: { to: (Message & { delay_ms?: bigint })[] }) =>
    c.to.reduce((d, m) => d.tell(at(m.type, m.id), m.command, m.body, { after: m.delay_ms }), unchanged(probe)),

  /** Bounces between this actor and another until no hops are left, storing nothing. */
  relay(probe: Probe, c: { to: string; hops: bigint }, context: Context) {
    if (c.hops <= 0n) return unchanged(probe);
    return unchanged(probe).tell(sibling(context, c.to), "relay", { to: idOf(context.self), hops: c.hops - 1n });
  },

  call: (probe: Probe, c: Message & { timeout_ms?: bigint }) =>
    unchanged(probe).ask(at(c.type, c.id), c.command, c.body, { callback: "answered", timeout: c.timeout_ms }),

  answered: (probe: Probe, { answer }: { answer: Answer<RawJson> }) =>
    append(emit, probe, answer.ok ? raw(`{"reply":${answer.reply.text}}`) : entry({ error: answer.code })),

  /** Gives the verdict that the log ends in, and otherwise does not know. */
  check_back(probe: Probe, _: CheckBack) {
    const last = probe.log.at(-1)?.text;
    return reply<Verdict>({ decision: last === '"commit"' ? "commit" : last === '"cancel"' ? "cancel" : "unknown" });
  },
});
