import { Level } from "./abi.ts";
import { describeFailure, type Trace } from "./failure.ts";
import { inspect } from "./inspect.ts";

type Method = "debug" | "trace" | "log" | "info" | "dir" | "table" | "warn" | "error" | "assert";

/** A console whose lines are written at once, whether or not the turn commits. */
export function createConsole(
  write: (level: Level, line: string) => void,
  trace: Trace,
): Record<Method, (...values: unknown[]) => void> {
  function show(value: unknown): string {
    if (value instanceof Error) return describeFailure(value, undefined, trace);
    return typeof value === "string" ? value : inspect(value);
  }

  function format([first = "", ...rest]: unknown[]): string {
    if (typeof first !== "string" || rest.length === 0) return [first, ...rest].map(show).join(" ");
    const filled = first.replace(/%[sdifoOj%]/g, (mark) => (mark === "%%" ? "%" : rest.length ? show(rest.shift()) : mark));
    return [filled, ...rest.map(show)].join(" ");
  }

  const at =
    (level: Level) =>
    (...values: unknown[]) =>
      write(level, format(values));
  return {
    debug: at(Level.Debug),
    trace: at(Level.Debug),
    log: at(Level.Info),
    info: at(Level.Info),
    dir: at(Level.Info),
    table: at(Level.Info),
    warn: at(Level.Warn),
    error: at(Level.Error),
    assert(holds, ...values) {
      if (!holds) write(Level.Error, `Assertion failed: ${format(values)}`);
    },
  };
}
