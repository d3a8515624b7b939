// The addresses of pages. They are fragments, which browsers leave as they are, whatever the id.

import { path, withQuery } from "./api.js";
import { h, ident } from "./dom.js";

/** @param {Address} actor */
export const actorHref = ({ type, id }) => path`#/actors/${type}/${id}`;

/** @param {string} id */
export const messageHref = (id) => path`#/messages/${id}`;

/** @param {Query} filter */
export const deadLettersHref = (filter) => withQuery("#/dead-letters", filter);

/**
 * @param {string} href
 * @param {Child[]} text
 */
export const link = (href, ...text) => h("a", { href }, text);

/** @param {string} type */
export const typeLink = (type) => link(path`#/types/${type}`, ident(type));

/**
 * Topics, subscriptions and endpoints get mail too, but have no actor's page.
 * @param {Address} actor
 */
export function actorLink(actor) {
  const name = ident(`${actor.type}/${actor.id}`);
  return actor.type.includes(":") ? name : link(actorHref(actor), name);
}

/**
 * A failure's detail, with a link from the actor that it starts with.
 * @param {string} type
 * @param {string} detail
 * @returns {Child}
 */
export function linkedFailure(type, detail) {
  const end = detail.indexOf(" failed while ");
  if (end < 0 || !detail.startsWith(type + "/")) return detail.split("\n")[0];
  return [actorLink({ type, id: detail.slice(type.length + 1, end) }), detail.slice(end).split("\n")[0]];
}

/** @returns {Place} */
export function here() {
  const [route, ...query] = location.hash.slice(2).split("?");
  return { parts: route.split("/").map(decodeURIComponent), query: new URLSearchParams(query.join("?")) };
}

/** @param {string} href */
export function go(href) {
  if (location.hash === href) dispatchEvent(new Event("hashchange"));
  else location.hash = href;
}
