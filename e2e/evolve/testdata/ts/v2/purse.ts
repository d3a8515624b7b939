// The purse after a rename, a change of unit and a change of state.
import { actor, days } from "wasmactor";

type Paid = { cents: bigint };
type Label = { text: string };
type Purse = { cents: bigint; labels: string[]; migrated: boolean };

const initial: Purse = { cents: 0n, labels: [], migrated: false };

export default actor("purse", initial, { snapshotVersion: "2", keepEvents: 100_000, expireAfter: days(30) })
  .apply(
    {
      paid: (purse, event: Paid) => ({ ...purse, cents: purse.cents + event.cents }),
      labelled: (purse, event: Label) => ({ ...purse, labels: [...purse.labels, event.text] }),
      padded: (purse, _: Label) => purse,
    },
    { labelled: { aliases: ["noted"] } },
  )
  .upcast((emit) => ({
    paid: (old: { euros: string }) => emit.paid({ cents: 100n * BigInt(old.euros) }),
  }))
  .migrate("1", (old: { euros: bigint; notes: { text: string }[] }) => ({
    cents: 100n * old.euros,
    labels: old.notes.map((note) => note.text),
    migrated: true,
  }))
  .decide(
    (emit) => ({
      pay: (_, command: Paid) => emit.paid(command),
      label: (_, command: Label) => emit.labelled(command),
      pad: (_, command: Label) => emit.padded(command),
    }),
    { label: { aliases: ["note"] } },
  );
