// Numbers and times, for people.

import { h } from "./dom.js";

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} n */
export const count = (n) => whole.format(n);

/**
 * @param {number} n
 * @param {string} thing
 */
export const counted = (n, thing) => `${count(n)} ${thing}${n === 1 ? "" : "s"}`;

/** @param {number} n */
export const rate = (n) => `${short.format(n)}/s`;

/** @param {number} n */
export const seconds = (n) => (Number.isNaN(n) ? "–" : n < 1 ? `${short.format(n * 1000)} ms` : `${short.format(n)} s`);

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(n, 1)) / 10));
  return `${(n / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {Date} date */
const local = (date) => new Date(+date - date.getTimezoneOffset() * 60_000).toISOString();

/** @param {Date} date */
export const clock = (date) => local(date).slice(11, 19);

/**
 * In the browser's zone, with no date if it is today's.
 * @param {string | undefined} text
 */
export function time(text) {
  if (!text) return "–";
  const [day, rest] = local(new Date(text)).split("T");
  const shown = local(new Date()).startsWith(day) ? rest.slice(0, 12) : `${day} ${rest.slice(0, 8)}`;
  return h("time", { datetime: text, title: text }, shown);
}
