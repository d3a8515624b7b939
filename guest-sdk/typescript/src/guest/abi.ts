// The guest ABI, as values. In Wasm, engine/glue.wat turns them into bytes and back; in tests, test/frames.ts does.

export const enum Op {
  Describe = 1,
  Load,
  Apply,
  Decide,
  Query,
  State,
  Snapshot,
  Drop,
}

export const enum Status {
  Ok = 1,
  Rejected,
  Invalid,
  Panicked,
  Stashed,
}

export const enum Effect {
  Emit = 1,
  Tell,
  Ask,
  StartTimer,
  CancelTimer,
  DeferReply,
  Reply,
  Spawn,
  Direct,
  Watch,
  Unwatch,
  Stop,
  Publish,
  Fetch,
}

export const enum Notice {
  None,
  Answer,
  Ended,
  ChildFailed,
}

export const enum Level {
  Debug,
  Info,
  Warn,
  Error,
}

/** A kind and its fields. A string is a text, a number a u8, a bigint an i64, and a list its count and its frames. */
export type Frame = [kind: number, ...fields: (string | number | bigint | Frame[])[]];

export type ContextFields = [
  selfType: string,
  selfId: string,
  seq: number,
  messageId: string,
  senderType: string,
  senderId: string,
  parentType: string,
  parentId: string,
  waiting: number,
  attempt: number,
  notice: Notice,
  code: string,
  detail: string,
  reply: string,
];

/** What a guest needs of whatever runs it. */
export interface Runtime {
  /** The current operation's. */
  context(): ContextFields;
  /** Returns the detail of a failed turn. `handler` says which was running, if any. */
  explain(thrown: unknown, handler: string | undefined): string;
}
