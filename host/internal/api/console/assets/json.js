// JSON whose numbers keep every digit.

import { h, spelt } from "./dom.js";

/** How much of a value is drawn before the reader asks for the rest. */
const mostShown = 20_000;
const mostDifferences = 200;

/** @param {string} text */
export const parse = (text) =>
  JSON.parse(text, (_, value, { source = "" }) =>
    typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value,
  );

/**
 * @param {unknown} value
 * @param {number} [indent]
 */
export const print = (value, indent) => spelt(JSON.stringify(value, null, indent));

/** @param {string} text */
const coloured = (text) =>
  text.split(/("(?:[^"\\]|\\.)*(?:":?|\\?$)|-?\d[\d.eE+-]*|true|false|null)/).map((token, i) => {
    if (i % 2 === 0) return token;
    return h("span", { class: token.endsWith('":') ? "key" : token.startsWith('"') ? "string" : "literal" }, token);
  });

/** @param {unknown} value */
export function jsonBlock(value) {
  const text = print(value, 2);
  const block = h("pre", { class: "json", tabindex: 0 }, coloured(text.slice(0, mostShown)));
  if (text.length > mostShown) {
    const showAll = () => {
      block.replaceChildren(text);
      block.focus();
    };
    block.append("…\n", h("button", { type: "button", click: showAll }, `Show all ${text.length.toLocaleString()} characters`));
  }
  return block;
}

/**
 * A value on one line, which opens if it is long.
 * @param {unknown} value
 */
export function jsonLine(value, most = 90) {
  if (value === undefined) return h("span", { class: "quiet" }, "–");
  const text = print(value);
  const line = h("code", { class: "json" }, coloured(text.slice(0, most)), text.length > most && "…");
  return text.length > most ? folded(line, () => jsonBlock(value)) : line;
}

/**
 * @param {Child} summary
 * @param {() => Node} draw Called when it is first opened.
 */
export function folded(summary, draw) {
  const details = h("details", {}, h("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(draw()), { once: true });
  return details;
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
const hasParts = (value) => typeof value === "object" && value !== null && !JSON.isRawJSON(value);

/**
 * The first places where two values differ.
 * @param {unknown} before
 * @param {unknown} after
 * @param {Difference[]} found
 */
export function differences(before, after, path = "", found = []) {
  if (hasParts(before) && hasParts(after) && Array.isArray(before) === Array.isArray(after)) {
    const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
    for (const key of new Set([...was.keys(), ...is.keys()])) {
      if (found.length === mostDifferences) return [...found, { path: "… and maybe more" }];
      found = differences(was.get(key), is.get(key), path ? `${path}.${key}` : key, found);
      if (found.length > mostDifferences) break;
    }
  } else if (JSON.stringify(before) !== JSON.stringify(after)) {
    found.push({ path, before, after });
  }
  return found;
}
