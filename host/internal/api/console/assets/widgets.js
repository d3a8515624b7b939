// The parts that pages are made of.

import { Problem } from "./api.js";
import { h, ident, spelt } from "./dom.js";
import { jsonLine } from "./json.js";
import { link, messageHref } from "./links.js";

/**
 * @param {Child} title
 * @param {Child} [about]
 * @param {Child[]} actions
 */
export const heading = (title, about, ...actions) =>
  h(
    "header",
    { class: "heading" },
    h("div", {}, h("h1", { tabindex: -1 }, title), about && h("p", { class: "quiet" }, about)),
    row(actions),
  );

/**
 * @param {string} title
 * @param {Child} body
 * @param {Child[]} actions
 */
export const card = (title, body, ...actions) =>
  h("section", { class: "card", "aria-label": title }, h("header", {}, h("h2", {}, title), row(actions)), body);

/** @param {Child[]} children */
export const row = (...children) => h("div", { class: "row" }, children);

/** @param {Child[]} children */
export const stack = (...children) => h("div", { class: "stack" }, children);

/** @param {Child[]} children */
export const padded = (...children) => h("div", { class: "stack padded" }, children);

/**
 * @param {Child} main
 * @param {Child} side
 */
export const columns = (main, side) => h("div", { class: "columns" }, stack(main), stack(side));

/** @param {Child[]} text */
export const quiet = (...text) => h("span", { class: "quiet" }, text);

/** @param {Child[]} text */
export const empty = (...text) => h("p", { class: "empty" }, text);

const tones = {
  good: ["up", "done", "running", "current"],
  bad: ["down", "dead", "stopped", "failing", "error", "expired", "no owner"],
  wary: ["retrying", "rejected", "paused", "draining", "removing", "undeployed", "warn"],
  busy: ["busy", "queued", "scheduled", "prepared", "splitting", "rolling out", "admin"],
};

/**
 * @param {string} word
 * @param {string} [tone] By default the word's own.
 */
export const badge = (word, tone = Object.entries(tones).find(([, words]) => words.includes(word))?.[0] ?? "") =>
  h("span", { class: `badge ${tone}` }, word);

/**
 * @param {"good" | "bad" | "wary" | ""} tone
 * @param {Child[]} text
 */
export const note = (tone, ...text) => h("div", { class: `note ${tone}` }, text);

/** @param {unknown} error */
export function trouble(error) {
  if (!(error instanceof Problem)) return note("bad", error instanceof Error ? error.message : String(error));
  if (error.code === "forbidden") return note("", h("strong", {}, "Not for this token. "), error.message);
  return note(
    error.status === 422 ? "wary" : "bad",
    h("strong", {}, error.status || "", " ", error.code, " "),
    error.message,
    error.messageID && [" ", link(messageHref(error.messageID), "See the message")],
  );
}

/**
 * @template T
 * @typedef {[title: string, cell: (item: T) => Child, kind?: "number" | "actions" | "tight"]} Column
 */

/**
 * @template T
 * @param {T[]} items
 * @param {Child} none What to say if there are no items.
 * @param {Column<T>[]} layout
 */
export function table(items, none, layout) {
  if (!items.length) return empty(none);
  const titles = layout.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title));
  const cells = (/** @type {T} */ item) => layout.map(([, cell, kind]) => h("td", { class: kind }, cell(item)));
  const rows = items.map((item) => h("tr", {}, cells(item)));
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, rows)));
}

/** @param {Record<string, Child>} named Those with no value are left out. */
export const facts = (named) =>
  h(
    "dl",
    {},
    Object.entries(named).map(([name, value]) => (value || value === 0) && [h("dt", {}, name), h("dd", {}, value)]),
  );

/** @param {Record<string, Child>} named */
export const figures = (named) =>
  h(
    "div",
    { class: "figures" },
    Object.entries(named).map(([name, value]) => h("div", {}, quiet(name), h("strong", {}, value))),
  );

/** @param {Difference[]} found */
export const differenceTable = (found) =>
  table(found, "Nothing differs.", [
    ["Field", (d) => ident(d.path || "(all)")],
    ["Before", (d) => (d.before === undefined ? quiet("–") : h("del", {}, jsonLine(d.before)))],
    ["After", (d) => (d.after === undefined ? quiet("–") : h("ins", {}, jsonLine(d.after)))],
  ]);

/** @param {number} fraction */
export function bar(fraction) {
  const filled = h("span");
  filled.style.width = `${100 * fraction}%`;
  return h("span", { class: "bar" }, filled);
}

/**
 * @param {Child} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export const field = (label, control, hint) =>
  h("label", { class: "field" }, h("span", {}, label, hint && h("small", {}, " ", hint)), control);

/**
 * @param {string} name
 * @param {string | null} [value]
 * @param {import("./dom.js").Attributes} [more]
 */
export const input = (name, value, more) =>
  h("input", { name, value: value ?? "", autocomplete: "off", spellcheck: "false", ...more });

/**
 * @param {string} name
 * @param {(string | [value: string, label: string])[]} choices
 * @param {string | null} [chosen]
 */
export function select(name, choices, chosen) {
  const options = choices.map((choice) => {
    const [value, label] = typeof choice === "string" ? [choice, choice] : choice;
    return h("option", { value, selected: value === chosen }, spelt(label));
  });
  return h("select", { name }, options);
}

/**
 * @param {string} label
 * @param {HTMLInputElement} box
 */
export const check = (label, box) => h("label", { class: "check" }, box, label);
