import { hours, stash, type Context, type Int } from "wasmactor";
import { append, unchanged, type Emit, type Probe, type Valued } from "./log.ts";

type Remind = Valued & { name: string; after_ms?: bigint; every_ms?: bigint; cron?: string; zone?: string };

export const wait = (emit: Emit) => ({
  remind(probe: Probe, { name, value, after_ms: after = 0n, every_ms: every, cron, zone }: Remind) {
    const when = cron ? { cron, zone } : every ? { after, every } : after;
    return unchanged(probe).startTimer(name, when, "append", { value });
  },
  forget: (probe: Probe, c: { name: string }) => unchanged(probe).cancelTimer(c.name),
  stash_until: (probe: Probe, c: Valued & { count: Int; expiry_ms?: bigint }) =>
    probe.log.length < c.count ? stash(c.expiry_ms || hours(1)) : append(emit, probe, c.value),
  hold: (_probe: Probe, _: Record<string, never>, context: Context) => emit.held({ message_id: context.messageId }).deferReply(),
  release: (probe: Probe, c: Valued) =>
    probe._held.reduce((d, id) => d.replyTo(id, c.value), unchanged(probe).and(emit.released())),
});
