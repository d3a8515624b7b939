// The probe's state and events, and what its commands have in common.
import { actor, at, raw, reply, typeOf, type Context, type Int, type RawJson } from "wasmactor";

export type Probe = {
  log: RawJson[];
  /** The messages that wait for a release. */
  _held: string[];
};

export type Valued = { value: RawJson };

export const events = actor<Probe>("probe", { log: [], _held: [] }).apply({
  appended(probe, e: Valued) {
    probe.log.push(e.value);
    return probe;
  },
  drawn(probe) {
    probe.log.push(entry({ time_ms: Date.now(), random: Math.random() }));
    return probe;
  },
  held(probe, e: { message_id: string }) {
    probe._held.push(e.message_id);
    return probe;
  },
  released: (probe) => ({ ...probe, _held: [] }),
});

export type Emit = Parameters<Parameters<typeof events.decide>[0]>[0];

export const entry = (fields: Record<string, string | number>) => raw(JSON.stringify(fields));

/** The reply, unless a command says otherwise: the log's length after the turn. */
export const count = (probe: Probe, added = 0): { count: Int } => ({ count: probe.log.length + added });

/** Starts a decision that leaves the log as it is. */
export const unchanged = (probe: Probe) => reply(count(probe));

/** Starts a decision that adds an entry to the log. */
export const append = (emit: Emit, probe: Probe, value: RawJson) => emit.appended({ value }).reply(count(probe, 1));

/** An actor of the type that this one is deployed as. */
export const sibling = (context: Context, id: string) => at(typeOf(context.self), id);
