import assert from "node:assert/strict";
import { assertSame } from "./messages.ts";

/** A message as the HTTP API shows it. */
export interface HostMessage {
  message_id: string;
  status: string;
  type: string;
  id: string;
  command: string;
  body?: unknown;
  waiting?: string;
  attempts?: number;
  reply?: unknown;
  error?: { code: string; detail: string };
}

/** What has become of a command so far: it follows the command as the world goes on. */
export class Sent {
  /** @internal Whether the test has been told how it ended. */
  claimed = false;

  /** @internal */
  constructor(
    private readonly command: string,
    public message: Pick<HostMessage, "status"> & Partial<HostMessage>,
  ) {}

  /** Expects the command to have been accepted, with this reply. */
  replied(want: unknown): this {
    this.expect(this.message.status === "done", "a reply");
    assertSame(`the reply to ${this.command}`, this.message.reply, want);
    return this;
  }

  /** Expects the command to have ended with this code: the behaviour's, or one of the host's, such as "panic". */
  rejected(code: string): this {
    this.claimed = true;
    return this.expect(this.refused && this.message.error?.code === code, `it rejected with code ${code}`);
  }

  /** Expects no outcome yet: the command is queued, delayed or stashed, or its reply is deferred. */
  pending(): this {
    return this.expect(this.message.status !== "done" && !this.refused, "no outcome yet");
  }

  /** @internal */
  get refused(): boolean {
    return ["refused", "rejected", "dead"].includes(this.message.status);
  }

  toString(): string {
    const { status, error, waiting } = this.message;
    return `${this.command} is ${status}${error ? `: ${error.code}: ${error.detail}` : waiting ? `, waiting for its ${waiting}` : ""}`;
  }

  private expect(holds: boolean, want: string): this {
    if (holds) return this;
    this.claimed = true;
    assert.fail(`${this.toString()}\nwant ${want}`);
  }
}
