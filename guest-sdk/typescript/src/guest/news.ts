import type { Answer, ChildFailed, Ended } from "../callback.ts";
import type { Codec } from "../codec/codec.ts";
import { Misfit } from "../codec/misfit.ts";
import { Notice, type ContextFields } from "./abi.ts";

/** What the host has to tell a callback. */
export function newsOf(context: ContextFields, replies: Codec): Answer | Ended | ChildFailed {
  const [, , , , type, id, , , , , notice, code, detail, reply] = context;
  const from = `${type}/${id}`;
  if (notice === Notice.Ended) return { actor: from };
  if (notice === Notice.ChildFailed) return { child: from, code, detail };
  if (code) return { ok: false, from, code, detail };
  try {
    return { ok: true, from, reply: replies.decode(reply || "{}") };
  } catch (thrown) {
    if (!(thrown instanceof Misfit)) throw thrown;
    // Refusing the command instead would leave the asker waiting for ever.
    return { ok: false, from, code: "invalid_reply", detail: thrown.toString() };
  }
}
