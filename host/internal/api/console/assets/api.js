// Calls to the host that served the page.

import { parse } from "./json.js";

const tokenKey = "wasmactor.token";

/** @param {string} token Empty to forget it. It lasts as long as the tab. */
export const keepToken = (token) => (token ? sessionStorage.setItem(tokenKey, token) : sessionStorage.removeItem(tokenKey));

export const hasToken = () => sessionStorage.getItem(tokenKey) !== null;

/** An error as the API words it. Status 0 is no answer. */
export class Problem extends Error {
  /** @param {{status: number, code: string, detail: string, message_id?: string}} document */
  constructor({ status, code, detail, message_id }) {
    super(detail);
    this.status = status;
    this.code = code;
    this.messageID = message_id;
  }
}

/**
 * A tag for templates, which percent-encodes what is put in.
 * @param {TemplateStringsArray} literals
 * @param {(string | number)[]} values
 */
export const path = (literals, ...values) => String.raw(literals, ...values.map(encodeURIComponent));

/** @param {Address} actor */
export const actorPath = ({ type, id }) => path`/v1/actors/${type}/${id}`;

/**
 * Leaves out the parameters that are empty.
 * @param {string} base
 * @param {Query} query
 */
export function withQuery(base, query) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  return given.length ? `${base}?${given.map(([name, value]) => path`${name}=${String(value)}`).join("&")}` : base;
}

/**
 * The address is relative, so that a proxy may serve the host under a prefix.
 * @param {string} target
 */
function reachable(target) {
  // A browser removes the segments "." and "..", however they are encoded. The host reads %FF. and %FF.. as those.
  return "." + target.replace(/\/(\.\.?)(?=[/?]|$)/g, "/%FF$1");
}

/** @typedef {{query?: Query, body?: BodyInit, headers?: Record<string, string>, signal?: AbortSignal}} Options */

/**
 * Throws a Problem for any answer but success.
 * @param {string} method
 * @param {string} target
 * @param {Options} options
 */
export async function request(method, target, { query = {}, body, headers, signal } = {}) {
  const token = sessionStorage.getItem(tokenKey);
  const sent = new Headers({ ...headers, ...(token && { Authorization: `Bearer ${token}` }) });
  const url = reachable(withQuery(target, query));
  const response = await fetch(url, { method, body, signal, headers: sent, cache: "no-store" }).catch((error) => {
    const doubt = method === "GET" ? "" : " The request may have taken effect.";
    throw signal?.aborted ? error : new Problem({ status: 0, code: "no_answer", detail: `The host did not answer.${doubt}` });
  });
  if (response.ok) return response;
  const isProblem = response.headers.get("Content-Type") === "application/problem+json";
  const foreign = { status: response.status, code: "unexpected_answer", detail: "Something other than the host answered." };
  const problem = new Problem(isProblem ? await response.json() : foreign);
  if (problem.status === 401) dispatchEvent(new Event("unauthorized"));
  throw problem;
}

/**
 * @template T
 * @param {string} method
 * @param {string} target
 * @param {Options} [options]
 * @returns {Promise<T>}
 */
export async function call(method, target, options) {
  const text = await (await request(method, target, options)).text();
  return /** @type {T} */ (text ? parse(text) : undefined);
}

let reads = new AbortController();

/** Ends when the reader leaves the page. */
export const pageSignal = () => reads.signal;

/** Frees the browser's few connections for the next page. */
export function abandonReads() {
  reads.abort();
  reads = new AbortController();
}

/**
 * @template T
 * @param {string} target
 * @param {Query} [query]
 * @returns {Promise<T>}
 */
export const get = (target, query) => call("GET", target, { query, signal: reads.signal });

/**
 * All of a short list, such as the types.
 * @template T
 * @param {string} target
 * @returns {Promise<T[]>}
 */
export const getAll = async (target) => /** @type {Page<T>} */ (await get(target, { limit: 10_000 })).items;

/**
 * For `catch`: turns the given statuses into undefined.
 * @param {number[]} statuses
 */
export const allowing =
  (...statuses) =>
  (/** @type {unknown} */ error) => {
    if (error instanceof Problem && statuses.includes(error.status)) return undefined;
    throw error;
  };

/**
 * Yields the values of an answer in JSON Lines, as they come.
 * @param {Response} response
 */
export async function* lines(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part; reader && !(part = await reader.read()).done;) {
    const whole = (rest + part.value).split("\n");
    rest = whole.pop() ?? "";
    yield* whole.map(parse);
  }
}
