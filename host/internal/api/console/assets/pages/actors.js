// Finding actors by id, prefix and indexed fields.

import { finder, submit } from "../actions.js";
import { allowing, get, path, withQuery } from "../api.js";
import { h, ident, refill } from "../dom.js";
import { count, counted } from "../format.js";
import { may, me } from "../identity.js";
import { actorHref, actorLink, go, link } from "../links.js";
import { loaded, paged } from "../live.js";
import { badge, card, empty, field, heading, input, padded, row, select, stack, table } from "../widgets.js";
import { knownTypes } from "./types.js";

export const stuckStatuses = "retrying,stopped,undeployed";

/**
 * Counting takes as long as there are actors, so it waits to be asked.
 * @param {string} type
 * @param {Query} where
 */
function counter(type, where) {
  const load = () => /** @type {Promise<{count: number}>} */ (get(path`/v1/types/${type}/count`, where));
  const click = () =>
    refill(
      holder,
      loaded(load, (found) => counted(found.count, "actor")),
    );
  /** @type {HTMLElement} */
  const holder = h("div", { class: "counter" }, h("button", { type: "button", click }, "Count"));
  return holder;
}

/**
 * @param {string} type
 * @param {Record<string, string>} asked
 */
function results(type, { prefix, status, ...where }) {
  const list = paged(path`/v1/actors/${type}`, { prefix, status, ...where }, (/** @type {Actor[]} */ actors) =>
    table(
      actors,
      ["No actor matches. ", prefix && !status && ["Send a first command to ", actorLink({ type, id: prefix })]],
      [
        ["Id", (a) => link(actorHref(a), ident(a.id))],
        ["Mailbox", (a) => badge(a.status)],
        ["Events", (a) => count(a.seq), "number"],
        ["In mailbox", (a) => count(a.depth), "number"],
      ],
    ),
  );
  return card("Found", list, !prefix && !status && counter(type, where));
}

/** @param {URLSearchParams} query */
async function choices(query) {
  const types = ((await knownTypes().catch(allowing(403))) ?? []).map((t) => t.type);
  const type = query.get("type") || types[0] || "";
  /** @type {ActorType | undefined} */
  const described = type ? await get(path`/v1/types/${type}`).catch(allowing(403, 404)) : undefined;
  return { types: [...new Set([...types, type])].filter(Boolean), type, indexes: described?.indexes ?? [] };
}

/** @param {Place} place */
export function actorsPage({ query }) {
  const asked = Object.fromEntries([...query].filter(([name]) => /^(prefix$|status$|where\.)/.test(name)));
  const draw = (/** @type {Awaited<ReturnType<typeof choices>>} */ { types, type, indexes }) => {
    if (!type && me.role !== "call")
      return card("Search", empty("Nothing is deployed yet. ", link("#/types", "Deploy a module")));
    return search(types, type, indexes, asked);
  };
  return [
    heading("Actors", "Search by the start of an id, by the fields that a type indexes, or by what its mailbox is doing."),
    loaded(() => choices(query), draw),
  ];
}

/**
 * Searching redraws only the results and rewrites the address, so the form keeps its focus.
 * @param {string[]} types
 * @param {string} type
 * @param {string[]} indexes
 * @param {Record<string, string>} asked
 */
function search(types, type, indexes, asked) {
  const kind = types.length ? select("type", types, type) : input("type", type, { required: true });
  const id = input("prefix", asked.prefix, { class: "mono" });
  const status = select("status", [["", "any"], [stuckStatuses, "stuck"], "busy", "retrying", "stopped", "idle"], asked.status);
  const conditions = indexes.map((name) => input(`where.${name}`, asked[`where.${name}`]));
  const canList = may("inspector") && !me.ids?.length;
  const found = h("div");
  const open = () => id.value && go(actorHref({ type: kind.value, id: id.value }));
  function show(/** @type {Record<string, string>} */ values) {
    if (canList) refill(found, results(kind.value, values));
    else if (me.ids?.length)
      refill(found, card("This token's actors", padded(row(me.ids.map((own) => actorLink({ type: kind.value, id: own }))))));
  }
  function follow() {
    if (!canList) return open();
    const values = Object.fromEntries([id, status, ...conditions].map((box) => [box.name, box.value]));
    history.pushState(null, "", withQuery("#/actors", { type: kind.value, ...values }));
    show(values);
  }
  if (types.length) kind.addEventListener("change", () => go(withQuery("#/actors", { type: kind.value })));
  show(asked);
  const controls = canList
    ? [
        field("Id starts with", id),
        field("Mailbox", status),
        conditions.map((box, i) => field(ident(indexes[i]), box)),
        submit("Search"),
        h("button", { type: "button", click: open }, "Open this id"),
      ]
    : [field("Id", id), submit("Open")];
  return stack(finder([field("Type", kind), controls], follow), found);
}
