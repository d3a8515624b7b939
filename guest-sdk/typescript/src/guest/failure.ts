import { inspect } from "./inspect.ts";

const maxFrames = 6;

/** Keeps the lines of a stack that are the author's, as "name (file:line)". */
export type Trace = (stack: string) => string[];

/** Says what was thrown, and where. */
export function describeFailure(thrown: unknown, handler: string | undefined, trace: Trace): string {
  if (!(thrown instanceof Error)) return located(`${inspect(thrown)} was thrown`, [], handler);
  return located(String(thrown), trace(thrown.stack ?? ""), handler);
}

export function located(what: string, frames: string[], handler: string | undefined): string {
  const lines = [...new Set(frames)].slice(0, maxFrames).map((frame) => `at ${frame}`);
  return [what, ...lines, ...(handler ? [`in ${handler}`] : [])].join("\n\t");
}
