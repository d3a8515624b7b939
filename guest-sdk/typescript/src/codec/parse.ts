// The slow way to read JSON, for what JSON.parse would lose: long numbers and a value's own text.
import { Numeral } from "./numeral.ts";
import { put, type Fields } from "./put.ts";
import { RawJson } from "./raw.ts";

/** Says which parts of a value are kept as text. */
export interface Guide {
  readonly raw?: boolean;
  readonly child?: (key: string | number) => Guide | undefined;
}

/** Finds, among others, every number that a double might not hold. */
export const longNumber = /[\d.]{16}|\d[eE]/;

const scalarEnd = /[\s,\]}]/g;
const structure = /["[\]{}\s]/g;

/** Reads text that is known to be valid. Long numbers become {@link Numeral}s. */
export function parseExactly(text: string, root: Guide): unknown {
  const hasEscapes = text.includes("\\");
  let at = 0;

  /** Skips white space and separators, and returns the character after them. */
  function peek(): string | undefined {
    let c = text[at];
    while (c !== '"' && (c === "," || c === ":" || c === " " || c === "\n" || c === "\t" || c === "\r")) c = text[++at];
    return c;
  }

  function skipString(): void {
    at = text.indexOf('"', at + 1);
    while (text[at - 1] === "\\" && isEscaped(text, at)) at = text.indexOf('"', at + 1);
    at++;
  }

  function string(): string {
    const start = at;
    skipString();
    const inside = text.slice(start + 1, at - 1);
    return hasEscapes && inside.includes("\\") ? (JSON.parse(text.slice(start, at)) as string) : inside;
  }

  function scalar(): string {
    const start = at;
    if (text[at] === '"') {
      skipString();
    } else {
      scalarEnd.lastIndex = at;
      at = scalarEnd.test(text) ? scalarEnd.lastIndex - 1 : text.length;
    }
    return text.slice(start, at);
  }

  /** Returns an array or an object less its white space. It does not recurse, so any depth will do. */
  function container(): string {
    let kept = "";
    let start = at;
    let depth = 0;
    do {
      structure.lastIndex = at;
      structure.test(text);
      at = structure.lastIndex - 1;
      const c = text[at];
      if (c === '"') {
        skipString();
        continue;
      }
      if (c === "[" || c === "{") depth++;
      else if (c === "]" || c === "}") depth--;
      else [kept, start] = [kept + text.slice(start, at), at + 1];
      at++;
    } while (depth > 0);
    return kept + text.slice(start, at);
  }

  function value(guide: Guide | undefined): unknown {
    const c = peek();
    if (guide?.raw) return new RawJson(c === "[" || c === "{" ? container() : scalar());
    if (c === '"') return string();
    if (c === "[") {
      const items: unknown[] = [];
      for (at++; peek() !== "]";) items.push(value(guide?.child?.(items.length)));
      at++;
      return items;
    }
    if (c === "{") {
      const fields: Fields = {};
      for (at++; peek() !== "}";) {
        const key = string();
        put(fields, key, value(guide?.child?.(key)));
      }
      at++;
      return fields;
    }
    const token = scalar();
    return longNumber.test(token) ? new Numeral(token) : JSON.parse(token);
  }

  return value(root);
}

function isEscaped(text: string, at: number): boolean {
  let escaped = false;
  while (text[--at] === "\\") escaped = !escaped;
  return escaped;
}
