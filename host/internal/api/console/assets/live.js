// Parts of a page that load for themselves, so that a slow or forbidden one holds up no other.

import { get, pageSignal, Problem } from "./api.js";
import { h, refill } from "./dom.js";
import { empty, trouble } from "./widgets.js";

const pollMillis = 2000;

/** Has every live part load again now. */
export const refresh = () => dispatchEvent(new Event("refresh"));

/**
 * Drawing it again would close what is open, or lose a click, a selection or a dialog's way back.
 * @param {HTMLElement} part
 */
function isInUse(part) {
  const selection = getSelection();
  const selected = selection?.isCollapsed === false && part.contains(selection.anchorNode);
  return selected || part.matches(":active, :has(details[open])") || document.querySelector("dialog") !== null;
}

/**
 * @template T
 * @param {() => Promise<T>} load
 * @param {(data: T) => Child} draw Called only when the data has changed.
 */
function part(load, draw) {
  const element = h("div", { class: "part", "aria-busy": "true" }, empty("Loading…"));
  const signal = pageSignal();
  let [latest, shown] = [0, ""];
  /** @returns {Promise<"shown" | "failed" | "refused">} After a refusal, asking again is no use. */
  async function update() {
    const turn = ++latest;
    /** @type {(summary: string, content: () => Child) => void} */
    const show = (summary, content) => {
      if (turn !== latest || signal.aborted) return;
      if (summary !== shown) refill(element, content());
      shown = summary;
      element.removeAttribute("aria-busy");
    };
    try {
      const data = await load();
      show(JSON.stringify([data]), () => draw(data));
      return "shown";
    } catch (error) {
      show(String(error), () => trouble(error));
      return error instanceof Problem && [400, 403].includes(error.status) ? "refused" : "failed";
    }
  }
  return { element, update, signal };
}

/**
 * Loads once. This is for forms, which must not change under their user.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(data: T) => Child} draw
 */
export function loaded(load, draw) {
  const { element, update, signal } = part(load, draw);
  /** @type {() => Promise<unknown>} */
  const attempt = async () => !signal.aborted && (await update()) === "failed" && setTimeout(attempt, pollMillis);
  void attempt();
  return element;
}

/**
 * Keeps itself current while the tab is in view, and rests ten times as long as a slow load took.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(data: T) => Child} draw
 */
export function live(load, draw) {
  const { element, update, signal } = part(load, draw);
  async function poll(first = false) {
    if (signal.aborted || !(first || element.isConnected)) return;
    const began = performance.now();
    if ((!first && (document.hidden || isInUse(element))) || (await update()) !== "refused") {
      setTimeout(poll, Math.max(pollMillis, Math.min(30_000, 10 * (performance.now() - began))));
    }
  }
  addEventListener("refresh", () => element.isConnected && update(), { signal });
  void poll(true);
  return element;
}

/**
 * A list, one page at a time.
 * @template T
 * @param {string} target
 * @param {Query} query
 * @param {(items: T[]) => Child} draw
 */
export function paged(target, query, draw) {
  /** @type {string[]} */
  const cursors = [];
  /** @type {(label: string, possible: unknown, move: () => unknown) => Child} */
  const step = (label, possible, move) =>
    h("button", { type: "button", disabled: !possible, click: () => (move(), refresh()) }, label);
  return live(
    async () => ({
      before: [...cursors],
      .../** @type {Page<T>} */ (await get(target, { limit: 50, ...query, cursor: cursors.at(-1) })),
    }),
    ({ items, next, before }) => [
      draw(items),
      (next || before.length > 0) &&
        h(
          "footer",
          { class: "row" },
          `Page ${before.length + 1}`,
          step("Previous", before.length, () => cursors.splice(before.length - 1)),
          step("Next", next, () => (cursors[before.length] = next ?? "")),
        ),
    ],
  );
}
