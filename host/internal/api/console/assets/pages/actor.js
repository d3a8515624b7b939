// One actor: all that is needed to see why it does what it does.

import { action, finder, submit } from "../actions.js";
import { actorPath, call, get, withQuery } from "../api.js";
import { h, ident } from "../dom.js";
import { count, time } from "../format.js";
import { may } from "../identity.js";
import { jsonLine } from "../json.js";
import { actorLink, deadLettersHref, go, link, messageHref, typeLink } from "../links.js";
import { live, paged } from "../live.js";
import { badge, card, columns, empty, facts, field, heading, input, note, padded, quiet, row, table } from "../widgets.js";
import { commandCard } from "./command.js";
import { historyCards } from "./history.js";

/**
 * @param {Address} actor
 * @param {Mailbox} mailbox
 */
function mailboxView(actor, { status, depth, stashed, explanation, advice, head, parent }) {
  const change = (/** @type {string} */ how) => call("POST", `${actorPath(actor)}/mailbox/${how}`);
  const stuck = status === "stopped" || status === "retrying";
  const skip = {
    title: `Skip ${head?.command}?`,
    body: "The first message becomes a dead letter, and the actor goes on with the next.",
  };
  return padded(
    row(badge(status), quiet(`${count(depth)} waiting`, stashed > 0 && `, ${count(stashed)} stashed`)),
    stuck || status === "undeployed" ? note(status === "stopped" ? "bad" : "wary", explanation) : h("p", {}, explanation),
    advice && h("p", { class: "quiet" }, advice),
    (head || parent) &&
      facts({
        First: head && [link(messageHref(head.message_id), ident(head.command)), " ", jsonLine(head.body)],
        Parent: parent && actorLink(parent),
      }),
    stuck &&
      row(
        action("Resume", () => change("resume").then(() => "The actor tries its mail again.")),
        head &&
          action("Skip", () => change("skip").then(() => "The message is now a dead letter."), { danger: true, ask: () => skip }),
      ),
  );
}

/** @param {Timer[]} timers */
const timerTable = (timers) =>
  table(timers, "No timers are set.", [
    ["Name", (t) => link(messageHref(t.message_id), ident(t.name))],
    ["Sends", (t) => [ident(t.command), " ", jsonLine(t.body, 30)]],
    [
      "Due",
      (t) => [
        time(t.due),
        (t.every || t.cron) && h("div", {}, quiet(t.every ? `every ${t.every}` : `${t.cron} ${t.zone ?? ""}`)),
      ],
      "tight",
    ],
  ]);

/** @param {string} text */
const withMessageLinks = (text) =>
  text.split(/(?<=message_id=)([0-9a-z]{32})/).map((part, i) => (i % 2 ? link(messageHref(part), part) : part));

/** @param {LogLine[]} lines */
const logTable = (lines) =>
  table(lines, "Nothing has been logged lately.", [
    ["Time", (line) => time(line.time), "tight"],
    ["Level", (line) => badge(line.level), "tight"],
    ["Text", (line) => h("code", { class: "log" }, withMessageLinks(line.text))],
  ]);

/** @param {Address} actor */
function keyFinder(actor) {
  const key = input("key", "", { required: true });
  return padded(
    finder([field("Idempotency key", key), submit("Find", "anyone", false)], () =>
      go(withQuery("#/messages", { ...actor, key: key.value })),
    ),
  );
}

/** @param {Address} actor */
const eraseButton = (actor) =>
  action("Erase", () => call("DELETE", actorPath(actor)).then(() => "The actor is erased."), {
    danger: true,
    ask: () => ({
      title: ["Erase ", ident(`${actor.type}/${actor.id}`), "?"],
      body: "Its state, history, mail, timers and dead letters are removed. This cannot be undone.",
    }),
  });

/** @param {Place} place */
export function actorPage({ parts: [type, ...id], query }) {
  const actor = { type, id: id.join("/") };
  const base = actorPath(actor);
  const top = heading(
    ident(`${type}/${actor.id}`),
    ["An actor of the type ", typeLink(type)],
    may("inspector") && link(deadLettersHref(actor), "Its dead letters"),
    eraseButton(actor),
  );
  if (!may("inspector"))
    return [
      top,
      columns(
        commandCard(actor),
        card("State", empty("A token with the role call may send commands and queries, but not inspect an actor.")),
      ),
    ];
  return [
    top,
    columns(
      [historyCards(actor, query), card("Log", paged(`${base}/logs`, { limit: 20 }, logTable))],
      [
        card(
          "Mailbox",
          live(
            () => get(`${base}/mailbox`),
            (/** @type {Mailbox} */ mailbox) => mailboxView(actor, mailbox),
          ),
        ),
        commandCard(actor),
        card("Timers", paged(`${base}/timers`, { limit: 10 }, timerTable)),
        card("Find a message", keyFinder(actor)),
      ],
    ),
  ];
}
