// What the cluster is doing, and what needs someone to look at it.

import { get, getAll, path, withQuery } from "../api.js";
import { charts } from "../charts.js";
import { h, ident } from "../dom.js";
import { bytes, count, counted, rate, seconds } from "../format.js";
import { deadLettersHref, link, linkedFailure, typeLink } from "../links.js";
import { live } from "../live.js";
import { currentStats, intervals, summary } from "../stats.js";
import { badge, card, figures, heading, quiet, table } from "../widgets.js";
import { stuckStatuses } from "./actors.js";

/** Each costs a request. */
const mostFailingTypes = 5;
const recentIntervals = 5;
const lowDisk = 1 << 30;

/** @param {number[]} all */
const sum = (all) => all.reduce((a, b) => a + b, 0);

/**
 * @param {string} word
 * @param {"bad" | "wary"} tone
 * @param {Child[]} text
 */
const finding = (word, tone, ...text) => h("div", { class: "finding" }, badge(word, tone), h("span", {}, text));

/** @param {Cluster} cluster */
const clusterFindings = ({ hosts, partitions }) => [
  hosts.map(
    (host) =>
      (!host.up || host.note) &&
      finding("host", "bad", link("#/cluster", ident(host.name)), host.up ? `: ${host.note}` : " is down."),
  ),
  partitions.map((p) => !p.owner && finding("partition", "bad", link("#/cluster", `Partition ${p.id}`), " has no owner.")),
];

/** @param {HostStats[]} hosts */
const diskFindings = (hosts) =>
  hosts.map(
    (host) =>
      host.disk_free_bytes < lowDisk &&
      finding("disk", "bad", link("#/cluster", ident(host.name)), ` has ${bytes(host.disk_free_bytes)} free.`),
  );

/** @param {HostStats[]} hosts */
const mailFindings = (hosts) =>
  [
    ...Map.groupBy(
      hosts.flatMap((host) => host.types),
      (part) => part.type,
    ),
  ].map(([type, parts]) => {
    const [stuck, dead] = [sum(parts.map((part) => part.stuck)), sum(parts.map((part) => part.dead_letters))];
    const retrying = sum(parts.map((part) => part.retrying));
    const filter = type === "(other)" ? {} : { type };
    return [
      stuck > 0 &&
        finding(
          "stuck",
          "bad",
          link(withQuery("#/actors", { ...filter, status: stuckStatuses }), `${counted(stuck, "actor")} of ${type}`),
          " cannot get on with the mail.",
        ),
      retrying > 0 &&
        finding(
          "retrying",
          "wary",
          link(withQuery("#/actors", { ...filter, status: "retrying" }), `${counted(retrying, "actor")} of ${type}`),
          " will try a failed message again. Other mail waits until then.",
        ),
      dead > 0 &&
        finding(
          "mail",
          "bad",
          link(deadLettersHref(filter), `${counted(dead, "dead letter")} of ${type}`),
          " to redrive or drop.",
        ),
    ];
  });

/** @param {(Subscription | Source)[]} feeds */
const feedFindings = (feeds) =>
  feeds.map(
    (f) =>
      f.status !== "running" &&
      finding(f.status, f.error ? "bad" : "wary", link("#/feeds", ident(f.name)), f.error ? `: ${f.error}` : " is paused."),
  );

async function lastFailures() {
  const { hosts } = await currentStats();
  const failing = [...new Set(hosts.flatMap((host) => host.types.filter((t) => t.failed > 0).map((t) => t.type)))];
  failing.sort((a, b) => summary(intervals, b).failed - summary(intervals, a).failed);
  return Promise.all(
    failing.slice(0, mostFailingTypes).map(async (type) => {
      /** @type {Version[]} */
      const versions = await getAll(path`/v1/types/${type}/versions`);
      return { type, version: versions.findLast((v) => v.share > 0 && v.last_failure) };
    }),
  );
}

/** @param {{type: string, version?: Version}[]} found */
const failureFindings = (found) =>
  found.map(
    ({ type, version }) =>
      version &&
      finding(
        "code",
        "wary",
        typeLink(type),
        ` has had ${counted(version.failures, "failure")}. The last: `,
        linkedFailure(type, version.last_failure ?? ""),
      ),
  );

async function totals() {
  const [cluster, stats] = await Promise.all([/** @type {Promise<Cluster>} */ (get("/v1/cluster")), currentStats()]);
  return {
    Actors: count(sum(cluster.partitions.map((p) => p.actors))),
    "Messages waiting": count(sum(stats.hosts.flatMap((host) => host.types.map((t) => t.waiting)))),
    "Hosts up": `${cluster.hosts.filter((host) => host.up).length} of ${cluster.hosts.length}`,
    Partitions: count(cluster.partitions.length),
    "On disk": bytes(sum(stats.hosts.map((host) => host.disk_used_bytes))),
  };
}

async function traffic() {
  const [types, stats] = await Promise.all([/** @type {Promise<Deployment[]>} */ (getAll("/v1/types")), currentStats()]);
  const parts = stats.hosts.flatMap((host) => host.types);
  return types.map(({ type, version }) => ({
    type,
    version,
    waiting: sum(parts.filter((part) => part.type === type).map((part) => part.waiting)),
    ...summary(intervals.slice(-recentIntervals), type),
  }));
}

export const overviewPage = () => [
  heading("Overview"),
  live(totals, figures),
  charts(),
  card(
    "Needs attention",
    h(
      "div",
      { class: "findings" },
      live(() => get("/v1/cluster"), clusterFindings),
      live(currentStats, ({ hosts }) => [diskFindings(hosts), mailFindings(hosts)]),
      live(lastFailures, failureFindings),
      live(() => getAll("/v1/subscriptions"), feedFindings),
      live(() => getAll("/v1/sources"), feedFindings),
      h(
        "p",
        { class: "empty all-well" },
        "Nothing: every host is up, every feed runs, and there are no failures or dead letters.",
      ),
    ),
  ),
  card(
    "Types",
    live(traffic, (types) =>
      table(
        types,
        ["Nothing is deployed yet. ", link("#/types", "Deploy a module")],
        [
          ["Type", (t) => [typeLink(t.type), " ", quiet(`v${t.version}`)]],
          ["Turns", (t) => rate(t.turns), "number"],
          ["Median", (t) => seconds(t.p50), "number"],
          ["99th percentile", (t) => seconds(t.p99), "number"],
          ["Rejected", (t) => rate(t.rejected), "number"],
          ["Failed", (t) => (t.failed ? badge(rate(t.failed), "bad") : rate(0)), "number"],
          ["Waiting", (t) => count(t.waiting), "number"],
        ],
      ),
    ),
  ),
];
