// Live charts of rate, latency and failures.

import { pageSignal } from "./api.js";
import { fill, h, svg } from "./dom.js";
import { clock, rate, seconds } from "./format.js";
import { intervals, summary, windowMillis } from "./stats.js";
import { card } from "./widgets.js";

/** @typedef {ReturnType<typeof summary>} Summary */
/** @typedef {{end: number} & Summary} Point */
/** @typedef {[label: string, of: keyof Summary, colour: string]} Series */

/** A chart starts with this much time, and widens as it fills. */
const leastMillis = 20_000;

/**
 * The next of 1, 2, 4, 6, 8, 10, 20...
 * @param {number} n
 */
function roundUp(n) {
  const power = 10 ** Math.floor(Math.log10(n));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= n) ?? 10);
}

/**
 * @param {string} title
 * @param {Series[]} series
 * @param {(n: number) => string} format
 * @param {number} leastTop
 */
function chart(title, series, format, leastTop) {
  /** @type {Point[]} */
  let points = [];
  /** @type {number | undefined} The time that the reader points at. */
  let chosen;
  let [from, span] = [0, leastMillis];
  const legend = h("div", { class: "legend" });
  const [scale, times] = [h("div", { class: "scale" }), h("div", { class: "times" })];
  const drawing = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" });
  const nearest = (/** @type {number} */ at) => points.findLast((point) => point.end <= at) ?? points.at(0);

  function draw() {
    const now = points.at(-1)?.end ?? Date.now();
    span = Math.min(windowMillis, Math.max(leastMillis, now - (points.at(0)?.end ?? now)));
    from = now - span;
    const top = roundUp(Math.max(leastTop, ...points.flatMap((point) => series.map(([, of]) => point[of] || 0))));
    const x = (/** @type {Point} */ point) => (100 * (point.end - from)) / span;
    const shown = nearest(chosen ?? now);
    const curves = series.toReversed().map(([, of, colour]) => {
      const spots = points.map((point) => (Number.isNaN(point[of]) ? "|" : `${x(point)},${100 - (100 * point[of]) / top}`));
      const runs = spots
        .join(" ")
        .split("|")
        .map((run) => run.trim())
        .filter(Boolean);
      const line = runs.map((run) => `M${run} h0`).join("");
      const area = runs.map((run) => `M${parseFloat(run)},100 ${run} V100Z`).join("");
      return svg("g", { class: colour }, svg("path", { class: "area", d: area }), svg("path", { class: "line", d: line }));
    });
    const cursor = chosen !== undefined && shown && svg("path", { class: "cursor", d: `M${x(shown)},0V100` });
    fill(drawing, svg("path", { class: "grid", d: "M0,0H100M0,50H100M0,100H100" }), curves, cursor);
    fill(
      scale,
      [top, top / 2, 0].map((n) => h("span", {}, format(n))),
    );
    const until = chosen === undefined || !shown ? "now" : `at ${clock(new Date(shown.end))}`;
    fill(times, h("span", {}, clock(new Date(from))), h("span", {}, until));
    fill(
      legend,
      series.map(([label, of, colour]) =>
        h("div", {}, h("span", { class: colour }, label), h("strong", {}, shown ? format(shown[of]) : "–")),
      ),
    );
  }

  const choose = (/** @type {number | undefined} */ at) => ((chosen = at), draw());
  const plot = h(
    "div",
    {
      class: "plot",
      tabindex: 0,
      role: "img",
      "aria-label": `${title} over time. The arrow keys read earlier values.`,
      pointermove(/** @type {PointerEvent} */ event) {
        const box = drawing.getBoundingClientRect();
        choose(from + (span * (event.clientX - box.left)) / box.width);
      },
      keydown(/** @type {KeyboardEvent} */ event) {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        const at = points.findLastIndex((point) => point.end <= (chosen ?? Infinity));
        if (step) choose(points[Math.max(0, at + step)]?.end);
      },
      pointerleave: () => choose(undefined),
      blur: () => choose(undefined),
    },
    scale,
    drawing,
    times,
  );
  return {
    element: card(title, h("div", { class: "chart" }, legend, plot)),
    show: (/** @type {Point[]} */ all) => ((points = all), draw()),
  };
}

/** @param {string} [type] By default all. */
export function charts(type) {
  const all = [
    chart("Rate", [["turns", "turns", "first"]], rate, 1),
    chart(
      "Latency",
      [
        ["median", "p50", "first"],
        ["99th percentile", "p99", "second"],
      ],
      seconds,
      0.001,
    ),
    chart(
      "Failures",
      [
        ["failed", "failed", "bad"],
        ["rejected", "rejected", "wary"],
        ["dead letters", "dead", "second"],
      ],
      rate,
      1,
    ),
  ];
  function update() {
    const points = intervals.map((interval) => ({ end: interval.end, ...summary([interval], type) }));
    for (const { show } of all) show(points);
  }
  addEventListener("stats", update, { signal: pageSignal() });
  update();
  return h(
    "div",
    { class: "charts" },
    all.map(({ element }) => element),
  );
}
