import type { ContextFields, Level } from "../guest/abi.ts";
import type { Guest } from "../guest/guest.ts";

/** What engine/glue.wat does for JavaScript. */
export const enum Request {
  Serve,
  Seed,
  Context,
  Log,
  Print,
  Abort,
}

interface Glue {
  /** `report` is called from within an operation that has run for long, and with an error that `run` could not catch. */
  (request: Request.Serve, run: Guest["run"], report: (uncatchable?: unknown) => void): void;
  /** The operation's seed, unless it has been asked for already. */
  (request: Request.Seed): bigint | undefined;
  (request: Request.Context): ContextFields;
  (request: Request.Log, line: string, level: Level): void;
  /** Writes to standard error, which the host quotes if the instance dies. */
  (request: Request.Print, text: string): void;
  (request: Request.Abort): never;
}

declare const wasmactorGlue: Glue;

export const glue: Glue = wasmactorGlue;
