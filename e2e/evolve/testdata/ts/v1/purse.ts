// The purse as it first was.
import { actor } from "wasmactor";

type Note = { text: string };
type Purse = { euros: bigint; notes: Note[] };

export default actor<Purse>("purse", { euros: 0n, notes: [] }, { snapshotVersion: "1" })
  .apply({
    paid: (purse, event: { euros: string }) => ({ ...purse, euros: purse.euros + BigInt(event.euros) }),
    noted: (purse, event: Note) => ({ ...purse, notes: [...purse.notes, event] }),
    padded: (purse, _: Note) => purse,
  })
  .decide((emit) => ({
    pay: (_, command: { euros: bigint }) => emit.paid({ euros: `${command.euros}` }),
    note: (_, command: Note) => emit.noted(command),
    pad: (_, command: Note) => emit.padded(command),
  }));
