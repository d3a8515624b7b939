// The {{type}} behaviour: each actor keeps a total that never goes below zero.
import { actor, reject, type Int32 } from "wasmactor";

/** The command and its event. On the wire they are `add {"by":2}` and `added {"by":2}`. */
type Add = { by: Int32 };
/** What an actor's events add up to. A bigint has all 64 bits. */
type State = { total: bigint };

const added = (state: State, event: Add): State => ({ total: state.total + BigInt(event.by) });

export default actor<State>("{{type}}", { total: 0n })
  // An applier folds an event into the state. A replay runs only these.
  .apply({ added })
  // A decider says what a command causes. It changes nothing itself.
  .decide((emit) => ({
    add(state, command: Add) {
      const next = added(state, command);
      if (next.total < 0n) return reject("below_zero", "the total cannot go below zero");
      return emit.added(command).reply(next);
    },
  }))
  // A query only reads.
  .query({ total: (state) => state.total });
