// Messages that could not be handled.

import { action, finder, submit } from "../actions.js";
import { call, path } from "../api.js";
import { h, ident } from "../dom.js";
import { counted, time } from "../format.js";
import { me } from "../identity.js";
import { folded, jsonLine } from "../json.js";
import { actorLink, deadLettersHref, go, link, messageHref } from "../links.js";
import { paged } from "../live.js";
import { badge, card, facts, field, heading, input, row, table } from "../widgets.js";

const filters = { type: "Type", id: "Actor id", command: "Command", code: "Error code" };
const briefDetail = 70;

/** @param {Message} letter */
export function letterButtons(letter) {
  const target = path`/v1/dead-letters/${letter.message_id}`;
  const followUp = ["It is back in its mailbox. ", link(messageHref(letter.message_id), "Follow it")];
  return row(
    action("Redrive", () => call("POST", `${target}/redrive`).then(() => followUp)),
    action("Drop", () => call("DELETE", target).then(() => "The dead letter is dropped."), {
      danger: true,
      ask: () => ({ title: `Drop ${letter.command}?`, body: "The message is lost for good." }),
    }),
  );
}

/** @param {Failure} error */
const failure = ({ code, detail }) => [
  badge(code, "bad"),
  detail.length > briefDetail
    ? folded(`${detail.slice(0, briefDetail)}…`, () => h("code", { class: "log" }, detail))
    : h("div", {}, detail),
];

/** @param {Message[]} letters */
const letterTable = (letters) =>
  table(letters, "There are none.", [
    ["Sent", (m) => time(m.time), "tight"],
    ["To", actorLink],
    ["Message", (m) => [link(messageHref(m.message_id), ident(m.command)), h("div", {}, jsonLine(m.body, 32))]],
    ["Error", (m) => m.error && failure(m.error)],
    ["Actions", letterButtons, "actions"],
  ]);

/** @param {Place} place */
export function deadLettersPage({ query }) {
  /** @type {Record<string, string | undefined>} A scoped token has to name what it looks at. */
  const own = { type: me.types?.[0], id: me.ids?.[0] };
  const filter = Object.fromEntries(Object.keys(filters).map((name) => [name, query.get(name) ?? own[name] ?? ""]));
  const boxes = Object.entries(filters).map(([name, label]) => ({ label, box: input(name, filter[name]) }));
  const given = Object.entries(filter).filter(([, value]) => value);
  const which = given.length
    ? ["Those that match, on every page:", facts(Object.fromEntries(given.map(([name, value]) => [name, ident(value)])))]
    : "No filter is set, so this is every one in the cluster.";
  /** @type {(verb: string, done: string, danger?: boolean) => Child} */
  const forAll = (verb, done, danger) =>
    action(
      `${verb} all`,
      async () => {
        /** @type {{count: number}} */
        const { count } = await call("POST", `/v1/dead-letters/${verb.toLowerCase()}`, { query: filter });
        return `${done} ${counted(count, "dead letter")}.`;
      },
      {
        danger,
        ask: () => ({
          title: `${verb} all these dead letters?`,
          body: [h("div", {}, which), danger && "They are lost for good."],
        }),
      },
    );
  const follow = () => go(deadLettersHref(Object.fromEntries(boxes.map(({ box }) => [box.name, box.value]))));
  return [
    heading("Dead letters", "Tells that were rejected, failed every retry, or were skipped. A redrive sends one again."),
    finder([boxes.map(({ label, box }) => field(label, box)), submit("Filter")], follow),
    card(
      "Oldest first",
      paged("/v1/dead-letters", filter, letterTable),
      forAll("Redrive", "Redrove"),
      forAll("Drop", "Dropped", true),
    ),
  ];
}
