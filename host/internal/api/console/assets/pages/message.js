// One message, in the chain of those that caused it and that it caused.

import { action, finder, submit } from "../actions.js";
import { actorPath, allowing, call, get, path } from "../api.js";
import { h, ident } from "../dom.js";
import { counted, seconds, time } from "../format.js";
import { jsonBlock } from "../json.js";
import { actorLink, go, link, messageHref } from "../links.js";
import { live } from "../live.js";
import { badge, card, columns, empty, facts, field, heading, input, note, padded, quiet, row, table } from "../widgets.js";
import { letterButtons } from "./dead-letters.js";

/** Each message costs a request. A longer chain goes on from the page of the message at its edge. */
const mostCauses = 20;
const mostMessages = 80;
const deepestIndent = 10;

/** @typedef {{id: string, message?: Message, effects: Link[]}} Link It lacks its message if that is forgotten or forbidden. */

/**
 * @param {string} id
 * @returns {Promise<Message | undefined>}
 */
const lookUp = (id) => get(path`/v1/messages/${id}`).catch(allowing(403, 404));

/** @type {(id: string, message?: Message, ...effects: Link[]) => Link} */
const linkOf = (id, message, ...effects) => ({ id, message, effects });

/**
 * Walks up to the first cause, and then down from each message, the nearest first.
 * @param {Message} start
 */
async function chainOf(start) {
  const line = [linkOf(start.message_id, start)];
  const seen = new Set([start.message_id]);
  let root = line[0];
  for (let id; (id = root.message?.caused_by) && !seen.has(id) && line.length <= mostCauses; line.push(root)) {
    root = linkOf(id, await lookUp(id), root);
    seen.add(id);
  }
  for (let level = line; level.length > 0;) {
    const next = level.flatMap((cause) =>
      (cause.message?.caused ?? []).flatMap((id) => {
        if (seen.has(id) || seen.size >= mostMessages) return [];
        seen.add(id);
        cause.effects.push(linkOf(id));
        return cause.effects.slice(-1);
      }),
    );
    await Promise.all(next.map(async (effect) => (effect.message = await lookUp(effect.id))));
    level = next;
  }
  return root;
}

/**
 * @param {Link} node
 * @returns {(Link & {depth: number})[]}
 */
function flattened(node, depth = 0) {
  const order = (/** @type {Link} */ effect) => node.message?.caused?.indexOf(effect.id) ?? 0;
  return [
    { ...node, depth },
    ...node.effects.toSorted((a, b) => order(a) - order(b)).flatMap((effect) => flattened(effect, depth + 1)),
  ];
}

/**
 * @param {Link} root
 * @param {string} current
 */
function chainView(root, current) {
  const nodes = flattened(root);
  const began = Math.min(...nodes.flatMap(({ message }) => (message ? Date.parse(message.time) : [])));
  function name(/** @type {typeof nodes[0]} */ { id, message, effects, depth }) {
    const unlisted = (message?.caused ?? []).filter((caused) => !effects.some((effect) => effect.id === caused)).length;
    const label = message
      ? h("a", { href: messageHref(id), "aria-current": id === current && "true" }, ident(message.command || "(no command)"))
      : quiet("no longer kept, or not for this token");
    const cell = h("div", { class: depth ? "branch" : "" }, label, unlisted > 0 && quiet(` and ${unlisted} more that it caused`));
    cell.style.marginLeft = `${Math.min(Math.max(depth - 1, 0), deepestIndent) * 18}px`;
    return cell;
  }
  return [
    root.message?.caused_by && padded(link(messageHref(root.message.caused_by), "Earlier causes")),
    table(nodes, "", [
      ["Command", name],
      ["To", ({ message }) => message && actorLink(message)],
      ["Status", ({ message }) => message && row(badge(message.status), message.error && quiet(message.error.code))],
      ["Sent", ({ message }) => message && `+${seconds((Date.parse(message.time) - began) / 1000)}`, "number"],
    ]),
  ];
}

/** @param {Message} m */
function messageButtons(m) {
  const target = path`/v1/messages/${m.message_id}`;
  if (m.status === "dead") return letterButtons(m);
  if (!["scheduled", "prepared", "queued"].includes(m.status)) return undefined;
  const ask = () => ({ title: `Cancel ${m.command}?`, body: "The actor never gets this message." });
  return row(
    m.status === "prepared" &&
      action("Commit", () => call("POST", `${target}/commit`).then(() => "The message is released."), { need: "caller" }),
    action("Cancel message", () => call("DELETE", target).then(() => "The message is cancelled."), {
      need: "caller",
      danger: true,
      ask,
    }),
  );
}

/** @param {Message} m */
const messageView = (m) =>
  padded(
    facts({
      Status: row(
        badge(m.status),
        m.waiting && quiet(`waits for: ${m.waiting.replace("_", " ")}`),
        m.attempts ? quiet(counted(m.attempts, "failed attempt")) : "",
      ),
      Command: ident(m.command),
      To: actorLink(m),
      From: m.sender ? actorLink(m.sender) : "outside",
      Sent: time(m.time),
      Due: m.due && time(m.due),
      Trace: m.trace_id && ident(m.trace_id),
      Key: m.idempotency_key && ident(m.idempotency_key),
    }),
    m.error && note(m.status === "rejected" ? "wary" : "bad", h("strong", {}, m.error.code, " "), m.error.detail),
    m.body !== undefined && [h("h3", {}, "Body"), jsonBlock(m.body)],
    m.reply !== undefined && [h("h3", {}, "Reply"), jsonBlock(m.reply)],
    messageButtons(m),
  );

function lookUpPage() {
  const id = input("message", "", { required: true, class: "mono", size: 36 });
  const help =
    "An ask's id is its Message-Id header, and a tell's is its answer. Mailboxes, timers and dead letters link to theirs, and an actor's page finds one by its idempotency key.";
  return [
    heading("Messages", "Follow a message from its first cause to its last effect."),
    finder([field("Message id", id), submit("Find")], () => go(messageHref(id.value.trim()))),
    empty(help),
  ];
}

/** @param {Place} place */
export function messagePage({ parts: [id], query }) {
  const key = query.get("key");
  if (!id && !key) return lookUpPage();
  const target = key
    ? actorPath({ type: query.get("type") ?? "", id: query.get("id") ?? "" }) + path`/keys/${key}`
    : path`/v1/messages/${id}`;
  /** @returns {Promise<Message>} */
  const load = () => get(target);
  const chain = live(
    () => load().then(async (m) => ({ root: await chainOf(m), current: m.message_id })),
    ({ root, current }) => chainView(root, current),
  );
  return [heading("Message", ident(key ?? id)), columns(card("Causal chain", chain), card("Details", live(load, messageView)))];
}
