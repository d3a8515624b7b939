// Subscriptions, sources and topics.

import { action } from "../actions.js";
import { call, path } from "../api.js";
import { h, ident } from "../dom.js";
import { bytes, count } from "../format.js";
import { folded, jsonBlock, print } from "../json.js";
import { deadLettersHref, link, typeLink } from "../links.js";
import { paged } from "../live.js";
import { badge, card, field, heading, input, quiet, row, select, table } from "../widgets.js";

/**
 * @param {"subscriptions" | "sources"} kind
 * @param {Subscription | Source} feed
 */
function pauseButton(kind, { name, status }) {
  const [label, done] = status === "paused" ? ["Resume", "goes on"] : ["Pause", "is paused"];
  return action(label, () => call("POST", path`/v1/${kind}/${name}/${label.toLowerCase()}`).then(() => `${name} ${done}.`));
}

/** @param {Subscription} subscription */
function rewindButton({ name }) {
  const to = select("to", [
    ["time", "A time"],
    ["start", "The start: deliver everything again"],
    ["now", "Now: skip all that is waiting"],
  ]);
  const at = input("at", "", { type: "datetime-local", step: 1, required: true });
  to.addEventListener("change", () => (at.disabled = to.value !== "time"));
  async function act() {
    const place = to.value === "time" ? new Date(at.value).toISOString() : to.value;
    await call("POST", path`/v1/subscriptions/${name}/rewind`, { body: print({ to: place }) });
    return `${name} goes on from ${place}.`;
  }
  const body = [
    "Every entry from that point is delivered, even if it was before. Earlier ones are not.",
    field("To", to),
    field("Time", at, "in this browser's zone"),
  ];
  return action("Rewind", act, { ask: () => ({ title: `Rewind ${name}?`, body }) });
}

/** @param {Subscription} subscription */
const deleteButton = ({ name }) =>
  action("Delete", () => call("DELETE", path`/v1/subscriptions/${name}`).then(() => `${name} is deleted.`), {
    danger: true,
    ask: () => ({ title: `Delete ${name}?`, body: "Its cursor is lost, and topics no longer keep messages for it." }),
  });

/** @param {Subscription | Source} feed */
const condition = ({ status, error }) => [badge(status), error && h("div", { class: "cause" }, error)];

/** @param {Subscription[]} all */
const subscriptionTable = (all) =>
  table(all, "There are none. Make one with wasmactord subscriptions create.", [
    [
      "Name",
      (s) => [
        ident(s.name),
        h("div", {}, h("small", {}, link(deadLettersHref({ type: `subscription:${s.name}` }), "dead letters"))),
      ],
      "tight",
    ],
    [
      "Reads",
      ({ source }) => (source.type ? [quiet("type "), typeLink(source.type)] : [quiet("topic "), ident(source.topic ?? "")]),
      "tight",
    ],
    [
      "Sink",
      ({ sink, filter }) => folded([Object.keys(sink).join(), filter ? ", filtered" : ""], () => jsonBlock({ sink, filter })),
    ],
    ["Status", condition],
    ["Lag", (s) => (s.lag_is_upper_bound ? "≤ " : "") + count(s.lag), "number"],
    ["Actions", (s) => row(pauseButton("subscriptions", s), rewindButton(s), deleteButton(s)), "actions"],
  ]);

/** @param {Source[]} all */
const sourceTable = (all) =>
  table(all, "There are none. A source turns a Kafka topic's records into commands.", [
    ["Name", (s) => ident(s.name)],
    ["Reads", (s) => folded("kafka", () => jsonBlock(s.kafka))],
    ["Sends", (s) => [typeLink(s.type), " ", s.command]],
    ["Status", condition],
    ["Lag", (s) => (s.lag === null ? "–" : count(s.lag)), "number"],
    ["Actions", (s) => pauseButton("sources", s), "actions"],
  ]);

/** @param {Topic[]} all */
const topicTable = (all) =>
  table(all, "Nothing has been published.", [
    ["Topic", (t) => ident(t.topic)],
    ["Messages kept", (t) => count(t.messages), "number"],
    ["Size", (t) => bytes(t.bytes), "number"],
  ]);

export const feedsPage = () => [
  heading("Feeds", "Lag counts the entries that have yet to be delivered."),
  card("Subscriptions", paged("/v1/subscriptions", {}, subscriptionTable)),
  card("Topics", paged("/v1/topics", {}, topicTable)),
  card("Sources", paged("/v1/sources", {}, sourceTable)),
];
