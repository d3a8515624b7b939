// Hosts and partitions.

import { action } from "../actions.js";
import { call, get, path } from "../api.js";
import { ident } from "../dom.js";
import { bytes, count, time } from "../format.js";
import { live } from "../live.js";
import { currentStats } from "../stats.js";
import { badge, bar, card, heading, quiet, row, table } from "../widgets.js";

/** @param {Host} host */
function drainButton({ name, draining }) {
  const change = (/** @type {string} */ method) => call(method, path`/v1/cluster/hosts/${name}/drain`);
  if (draining) return action("Undrain", () => change("DELETE").then(() => `${name} may own partitions again.`));
  return action("Drain", () => change("POST").then(() => `${name} is handing over its partitions.`), {
    ask: () => ({ title: `Drain ${name}?`, body: "It hands over the partitions that it owns, and keeps its copies." }),
  });
}

/** @param {Host} host */
const removeButton = ({ name }) =>
  action(
    "Remove",
    () => call("DELETE", path`/v1/cluster/hosts/${name}`).then(() => `${name} leaves once its copies have moved.`),
    {
      danger: true,
      ask: () => ({
        title: `Remove ${name}?`,
        body: "Its copies move to the other hosts, and then it leaves the cluster for good.",
      }),
    },
  );

/** @param {Partition} partition */
const splitButton = ({ id }) =>
  action("Split", () => call("POST", path`/v1/cluster/partitions/${id}/split`).then(() => `Partition ${id} is being split.`), {
    ask: () => ({
      title: `Split partition ${id}?`,
      body: "Its halves get new ids, and go on serving. They cannot be joined again.",
    }),
  });

/** @param {[Cluster, Stats | undefined]} answers */
function hostTable([{ hosts, partitions }, stats]) {
  /** @type {(show: (of: HostStats) => Child) => (host: Host) => Child} */
  const measured = (show) => (host) => {
    const found = stats?.hosts.find(({ name }) => name === host.name);
    return found ? show(found) : "–";
  };
  return table(hosts, "No host is known yet.", [
    ["Host", (host) => ident(host.name)],
    [
      "Status",
      (host) =>
        row(badge(host.up ? "up" : "down"), host.draining && badge("draining"), host.removing && badge("removing"), host.note),
    ],
    ["Started", measured((s) => time(s.started))],
    ["Owns", (host) => partitions.filter((p) => p.owner === host.name).length, "number"],
    ["Memory", measured((s) => bytes(s.memory_bytes)), "number"],
    ["Disk used", measured((s) => bytes(s.disk_used_bytes)), "number"],
    ["Disk free", measured((s) => bytes(s.disk_free_bytes)), "number"],
    ["Actions", (host) => hosts.length > 1 && row(drainButton(host), removeButton(host)), "actions"],
  ]);
}

/** @param {Cluster} cluster */
const partitionTable = ({ partitions }) =>
  table(partitions, "No partition is known yet.", [
    ["Partition", (p) => row(p.id, p.splitting && badge("splitting"))],
    ["Owner", (p) => (p.owner ? [ident(p.owner), " ", quiet(`epoch ${p.epoch}`)] : badge("no owner"))],
    [
      "Copies",
      (p) =>
        row(p.replicas.map((r) => badge(r.host + (r.up ? (r.lag ? ` −${count(r.lag)}` : "") : " down"), r.up ? "good" : "bad"))),
    ],
    ["Share of ids", (p) => row(bar(p.share), `${+(100 * p.share).toFixed(1)}%`)],
    ["Actors", (p) => count(p.actors), "number"],
    ["Journal", (p) => bytes(p.journal_bytes), "number"],
    ["Actions", splitButton, "actions"],
  ]);

/** @returns {Promise<Cluster>} */
const describe = () => get("/v1/cluster");

export const clusterPage = () => [
  heading("Cluster", "A copy that is behind shows how many records it has yet to apply."),
  card(
    "Hosts",
    live(() => Promise.all([describe(), currentStats().catch(() => undefined)]), hostTable),
  ),
  card("Partitions", live(describe, partitionTable)),
];
