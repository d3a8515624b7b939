// Whose token the console holds. This only words what is on offer: the host decides.

import { call } from "./api.js";

/** @type {Identity} */
export let me = { name: "", role: "read" };

export async function identify() {
  me = await call("GET", "/v1/whoami");
}

/**
 * A token's scopes, in words.
 * @param {Identity} who
 */
export const scopesOf = (who) =>
  /** @type {const} */ (["types", "ids", "topics", "subscriptions", "endpoints"]).flatMap((scope) =>
    who[scope]?.length ? `${scope}: ${who[scope].join(", ")}` : [],
  );

/** @typedef {"anyone" | "caller" | "inspector" | "reader" | "admin"} Need An inspector sees its own actors, and a reader the whole cluster. */

/** @param {Need} need */
export function may(need) {
  const admin = me.role === "admin";
  return {
    anyone: true,
    admin,
    inspector: me.role !== "call",
    caller: admin || me.role === "call",
    reader: admin || (me.role === "read" && !scopesOf(me).length),
  }[need];
}
