/** Write a wasmactor behaviour: `export default actor(name, initial).apply(...).decide(...)`. */
export { at, idOf, typeOf, type Address } from "./address.ts";
export { actor, type Behaviour, type CommandOptions, type Emit, type EventOptions, type Settings } from "./behaviour.ts";
export type { Answer, CheckBack, ChildFailed, Ended, Verdict } from "./callback.ts";
export { raw, RawJson } from "./codec/raw.ts";
export type { Context } from "./context.ts";
export {
  accept,
  reject,
  reply,
  stash,
  type Callback,
  type Decision,
  type Directive,
  type FetchRequest,
  type Schedule,
} from "./decision.ts";
export { days, hours, minutes, seconds, type Duration } from "./duration.ts";
export type { Indexable } from "./indexes.ts";
export type { Int, Int32, Uint32, Uint64 } from "./integers.ts";
