// The last minutes of the cluster's counters, as differences between polls.

import { call } from "./api.js";

export const windowMillis = 3 * 60_000;
const pollMillis = 1000;

/**
 * What happened between two polls, with an entry for each type on each host.
 * @typedef {{end: number, seconds: number, types: TypeStats[]}} Interval
 */

/** @type {Interval[]} */
export let intervals = [];

/** @type {Stats | undefined} */
let last;
let lastAt = 0;
/** @type {Promise<Stats> | undefined} */
let latest;
let polling = new AbortController();

/**
 * A host that has just come into view, or restarted, has nothing to be compared with.
 * @param {HostStats} host
 * @returns {TypeStats[]}
 */
function growth(host) {
  const earlier = last?.hosts.find((other) => other.name === host.name && other.started === host.started);
  if (!earlier) return [];
  const before = new Map(earlier.types.map((was) => [was.type, was]));
  return host.types.map((now) => {
    const was = before.get(now.type);
    /** @param {"turns" | "rejected" | "failed" | "dead_lettered"} counter */
    const more = (counter) => Math.max(0, now[counter] - (was?.[counter] ?? 0));
    const latency_counts = now.latency_counts.map((n, i) => Math.max(0, n - (was?.latency_counts[i] ?? 0)));
    return {
      ...now,
      turns: more("turns"),
      rejected: more("rejected"),
      failed: more("failed"),
      dead_lettered: more("dead_lettered"),
      latency_counts,
    };
  });
}

/** @param {AbortSignal} signal */
async function poll(signal) {
  /** @type {Stats} */
  const stats = await call("GET", "/v1/stats", { signal });
  const end = Date.now();
  if (last && end > lastAt) intervals.push({ end, seconds: (end - lastAt) / 1000, types: stats.hosts.flatMap(growth) });
  intervals = intervals.filter((interval) => interval.end > end - windowMillis);
  [last, lastAt] = [stats, end];
  return stats;
}

/** Polls on every page, so that the charts have a past when the reader comes back to them. */
export async function startPolling() {
  for (const { signal } = polling; !signal.aborted;) {
    const asked = poll(signal);
    latest ??= asked;
    await Promise.allSettled([asked]);
    if (signal.aborted) return;
    latest = asked;
    dispatchEvent(new Event("stats"));
    await new Promise((resume) => setTimeout(resume, document.hidden ? 10 * pollMillis : pollMillis));
  }
}

export function stopPolling() {
  polling.abort();
  [polling, latest, last, intervals] = [new AbortController(), undefined, undefined, []];
}

/** The latest poll's answer, or its failure. */
export const currentStats = () => latest ?? /** @type {Promise<Stats>} */ (call("GET", "/v1/stats"));

/**
 * Rates a second, and latencies in seconds.
 * @param {Interval[]} span
 * @param {string} [type] By default all.
 */
export function summary(span, type) {
  const parts = span.flatMap((interval) => interval.types).filter((part) => !type || part.type === type);
  const seconds = span.reduce((sum, interval) => sum + interval.seconds, 0) || 1;
  const total = (/** @type {(part: TypeStats) => number} */ of) => parts.reduce((sum, part) => sum + of(part), 0);
  const bounds = last?.latency_bounds ?? [];
  const counts = [...bounds, Infinity].map((_, i) => total((part) => part.latency_counts[i] ?? 0));
  return {
    turns: total((part) => part.turns) / seconds,
    rejected: total((part) => part.rejected) / seconds,
    failed: total((part) => part.failed) / seconds,
    dead: total((part) => part.dead_lettered) / seconds,
    p50: quantile(bounds, counts, 0.5),
    p99: quantile(bounds, counts, 0.99),
  };
}

/**
 * Interpolates within a bucket. It is NaN with no observations, and the last bound for those beyond it.
 * @param {number[]} bounds
 * @param {number[]} counts
 * @param {number} q
 */
function quantile(bounds, counts, q) {
  let rank = q * counts.reduce((sum, n) => sum + n, 0);
  for (const [i, n] of counts.entries()) {
    const lower = bounds[i - 1] ?? 0;
    if (n > 0 && rank <= n) return lower + ((bounds[i] ?? lower) - lower) * (rank / n);
    rank -= n;
  }
  return NaN;
}
