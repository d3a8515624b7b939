import { RawJson } from "../codec/raw.ts";

const maxDepth = 4;
const maxItems = 100;

/** Shows any value on one line. Unlike JSON, it never refuses one. */
export function inspect(value: unknown, depth = 0): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Error || value instanceof RegExp || value instanceof RawJson) return value.toString();
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (depth > maxDepth) return "...";

  const inner = (item: unknown) => inspect(item, depth + 1);
  if (Array.isArray(value)) return `[${list(value, inner)}]`;
  if (value instanceof Set || value instanceof Uint8Array)
    return `${value.constructor.name} [${list<unknown>([...value], inner)}]`;
  if (value instanceof Map) return `Map {${list([...value], ([key, item]) => `${inner(key)} => ${inner(item)}`)}}`;
  return `{${list(Object.entries(value), ([key, item]) => `${key}: ${inner(item)}`)}}`;
}

function list<T>(items: T[], show: (item: T) => string): string {
  const shown = items.slice(0, maxItems).map((item) => show(item));
  return shown.join(", ") + (items.length > maxItems ? `, ... ${items.length - maxItems} more` : "");
}
