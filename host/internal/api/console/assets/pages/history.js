// An actor's state, now or after any of its events, with what that event changed.

import { actorPath, allowing, get, path, withQuery } from "../api.js";
import { fill, h, ident } from "../dom.js";
import { count, time } from "../format.js";
import { differences, jsonBlock, jsonLine } from "../json.js";
import { actorHref } from "../links.js";
import { live, refresh } from "../live.js";
import { card, differenceTable, empty, input, padded, quiet, table } from "../widgets.js";

const eventsShown = 10;
/** A drag asks only for where it rests, since each place may cost the host a replay. */
const restMillis = 60;

/**
 * The cursor of an actor's events is the number of the first.
 * @param {number} seq
 */
const cursorAt = (seq) => btoa(String(seq)).replaceAll("=", "");

/**
 * For an actor whose state cannot be loaded, which is when its events matter most.
 * @param {Address} actor
 */
async function eventCount({ type, id }) {
  /** @type {Page<Actor>} */
  const { items } = await get(path`/v1/actors/${type}`, { prefix: id, limit: 1 });
  return items[0]?.id === id ? items[0].seq : 0;
}

/**
 * @typedef {object} Moment
 * @property {number} seq
 * @property {ActorState | undefined} after Undefined where the history has been trimmed, or the code cannot fold it.
 * @property {ActorState | undefined} before Also undefined for the first event, since an actor with none has no state.
 * @property {StoredEvent[]} events Those around it.
 */

/**
 * @param {string} base
 * @param {ActorState | undefined} now
 * @param {number} latest
 * @param {number} seq
 * @returns {Promise<Moment>}
 */
async function momentAt(base, now, latest, seq) {
  /** @type {(n: number) => Promise<ActorState | undefined>} */
  const stateAt = async (n) => (n === latest ? now : n > 0 ? get(base, { seq: n }).catch(allowing(404, 500)) : undefined);
  const first = Math.max(1, Math.min(seq - eventsShown / 2, latest - eventsShown + 1));
  /** @type {Promise<Page<StoredEvent>>} */
  const around = get(`${base}/events`, { limit: eventsShown, cursor: cursorAt(first) });
  const [after, before, { items }] = await Promise.all([stateAt(seq), stateAt(seq - 1), around]);
  return { seq, after, before, events: items };
}

/**
 * @param {Moment} moment
 * @param {(seq: number) => void} choose
 */
function momentView({ seq, after, before, events }, choose) {
  const event = events.find((e) => e.seq === seq);
  const pick = (/** @type {StoredEvent} */ e) =>
    h(
      "button",
      { type: "button", class: "pick", "aria-current": e.seq === seq && "true", click: () => choose(e.seq) },
      `#${e.seq}`,
    );
  return [
    after && before
      ? [
          h("h3", { class: "band" }, `What #${seq} `, event && ident(event.name), " changed"),
          differenceTable(differences(before.state, after.state)),
        ]
      : after && seq === 1
        ? [h("h3", { class: "band" }, "The first state, after #1 ", event && ident(event.name)), padded(jsonBlock(after.state))]
        : empty("Its changes cannot be shown: the history is trimmed here, or today's code cannot fold it."),
    h("h3", { class: "band" }, "Events"),
    table(events.toReversed(), "No events are kept.", [
      ["Number", pick, "tight"],
      ["Event", (e) => ident(e.name), "tight"],
      ["Data", (e) => jsonLine(e.data, 48)],
      ["Time", (e) => time(e.time), "tight"],
    ]),
  ];
}

/**
 * @param {Address} actor
 * @param {URLSearchParams} query
 */
export function historyCards(actor, query) {
  const base = actorPath(actor);
  /** @type {number | undefined} Undefined follows the latest event. */
  let chosen = Math.max(0, Math.floor(Number(query.get("seq")))) || undefined;
  let [latest, resting] = [0, 0];
  const slider = input("seq", "", { type: "range", min: 1, max: 1, disabled: true, "aria-label": "Event number" });
  const position = h("span", { class: "position" });

  function place() {
    const seq = Math.min(chosen ?? latest, latest);
    Object.assign(slider, { max: latest, value: seq, disabled: latest < 2 });
    fill(
      position,
      latest === 0 ? "" : seq === latest ? `now, after event ${count(seq)}` : `after event ${count(seq)} of ${count(latest)}`,
    );
    return seq;
  }
  function choose(/** @type {number} */ seq) {
    chosen = seq < latest ? seq : undefined;
    place();
    clearTimeout(resting);
    resting = setTimeout(() => {
      if (slider.isConnected) history.replaceState(null, "", withQuery(actorHref(actor), { seq: chosen }));
      refresh();
    }, restMillis);
  }
  slider.addEventListener("input", () => choose(slider.valueAsNumber));

  /** @type {Promise<ActorState | undefined> | undefined} Shared by the two cards while it is under way. */
  let reading;
  const readNow = () =>
    (reading ??= get(base)
      .catch(allowing(404))
      .finally(() => (reading = undefined)));
  /** @type {{key: string, moment: Promise<Moment>} | undefined} */
  let kept;
  async function load() {
    const read = readNow();
    const now = await read.catch(allowing(500));
    latest = await read.then(
      (state) => state?.seq ?? 0,
      () => eventCount(actor),
    );
    const seq = place();
    if (latest === 0) return undefined;
    const key = JSON.stringify([seq, latest, now]);
    if (kept?.key !== key) kept = { key, moment: momentAt(base, now, latest, seq) };
    return kept.moment.catch((error) => ((kept = undefined), Promise.reject(error)));
  }
  // The present state does not wait for the replay that its differences need.
  const state = live(
    async () => (chosen ? load().then((moment) => moment && (moment.after ?? null)) : readNow()),
    (found) =>
      found
        ? padded(jsonBlock(found.state))
        : empty(
            found === null
              ? "The history is trimmed here, or today's code cannot fold it."
              : "It has stored no events, so it has no state.",
          ),
  );
  const changes = live(load, (moment) => (moment ? momentView(moment, choose) : empty("No events.")));
  // The slider is above all that it changes, so that it stays under the pointer.
  return [card("State", [h("div", { class: "slider" }, slider), state], quiet(position)), card("History", changes)];
}
