// A command with a field of type Answer, Ended or ChildFailed is a callback. The SDK fills that
// field from the host's notice, which no sender can forge; the others come back as they were set.
import type { Address } from "./address.ts";
import type { RawJson } from "./codec/raw.ts";

/** How an ask or a fetch ended. */
export type Answer<T = unknown> = Replied<T> | Unanswered;

export interface Replied<T> {
  readonly ok: true;
  /** The actor that was asked. After a fetch its type is "endpoint:NAME". */
  readonly from: Address;
  readonly reply: T;
}

export interface Unanswered {
  readonly ok: false;
  readonly from: Address;
  /** The other actor's rejection code; the host's, such as "timeout" or "http_404"; or "invalid_reply" if the reply is not a T. */
  readonly code: string;
  readonly detail: string;
}

/** The end of a watched actor. */
export interface Ended {
  readonly actor: Address;
}

/** A child's escalation. The child waits until it is directed. */
export interface ChildFailed {
  readonly child: Address;
  readonly code: string;
  readonly detail: string;
}

/** The host's question about a prepared tell that is still undecided. Reply with a {@link Verdict}. */
export interface CheckBack {
  message_id: string;
  type: string;
  id: string;
  command: string;
  body: RawJson;
  /** Empty if the tell had none. */
  idempotency_key: string;
}

/** Releases a prepared tell, withdraws it, or has the host ask again later. */
export interface Verdict {
  decision: "commit" | "cancel" | "unknown";
}
