// The list of types.

import { getAll, withQuery } from "../api.js";
import { h } from "../dom.js";
import { may, me } from "../identity.js";
import { link, typeLink } from "../links.js";
import { live } from "../live.js";
import { card, heading, table } from "../widgets.js";
import { deployCard } from "./deploy.js";

/**
 * The types that the token has to do with.
 * @returns {Promise<({type: string} & Partial<Deployment>)[]>}
 */
export const knownTypes = async () => (me.types?.length ? me.types.map((type) => ({ type })) : getAll("/v1/types"));

export const typesPage = () => [
  heading("Types"),
  card(
    "Deployed",
    live(knownTypes, (types) =>
      table(types, "Nothing is deployed yet.", [
        ["Type", (t) => typeLink(t.type)],
        ["Version", (t) => t.version ?? "–"],
        ["Module", (t) => h("code", { title: t.sha256 }, t.sha256?.slice(0, 12) ?? "–")],
        ["Actions", (t) => link(withQuery("#/actors", { type: t.type }), "Actors"), "actions"],
      ]),
    ),
  ),
  may("admin") && deployCard(),
];
