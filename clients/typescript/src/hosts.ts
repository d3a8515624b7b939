import { after, lost, mayPass, notSent, problemOf, WasmactorError } from "./error.js";
import { trusting, type Fetch } from "./trust.js";
import type { CallOptions, Config } from "./types.js";

/** The pauses between rounds of the hosts double from one to the other. */
export const leastPause = 50;
export const mostPause = 2000;
/** A timer that is set for longer fires at once. */
const longestTimer = 2 ** 31 - 1;
/** Far above any answer of a host, and below the longest string. */
const maxAnswer = 256 << 20;

export interface Request extends CallOptions {
  method: "GET" | "POST" | "DELETE";
  /** The segments under /v1. */
  path: string[];
  query?: Record<string, string | number | undefined>;
  headers?: Record<string, string>;
  body?: string;
  /** The host takes a `timeout` parameter. */
  asks?: boolean;
  /** How long the host is meant to hold its answer back. */
  wait?: number | undefined;
}

export interface Answer {
  contentType: string;
  /** Returns the next piece of the body, or undefined at its end. */
  read(): Promise<string | undefined>;
}

export function duration(milliseconds: number | undefined): string | undefined {
  return milliseconds === undefined ? undefined : `${Math.ceil(milliseconds)}ms`;
}

/** Aborts a request when the caller does, or when a time has passed. */
export class Limit {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly #caller: AbortSignal | undefined;
  readonly #follow = () => this.#controller.abort(this.#caller?.reason);
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(milliseconds: number, caller: AbortSignal | undefined) {
    this.#caller = caller;
    caller?.addEventListener("abort", this.#follow);
    if (caller?.aborted) this.#follow();
    this.restart(milliseconds);
  }

  restart(milliseconds: number): void {
    this.suspend();
    const expire = () => this.#controller.abort(new Error(`nothing came for ${Math.round(milliseconds)} ms`));
    this.#timer = setTimeout(expire, Math.min(milliseconds, longestTimer));
  }

  suspend(): void {
    clearTimeout(this.#timer);
  }

  reached(): Promise<void> {
    return new Promise((resolve) => (this.signal.aborted ? resolve() : this.signal.addEventListener("abort", () => resolve())));
  }

  release(): void {
    this.suspend();
    this.#caller?.removeEventListener("abort", this.#follow);
  }

  /** Also ends a request that is still open. */
  abort(): void {
    this.release();
    this.#controller.abort();
  }
}

export async function sleep(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  const limit = new Limit(milliseconds, signal);
  await limit.reached();
  limit.release();
}

/** Chooses the hosts of one call, and paces its repeats. */
export class Tries {
  readonly #hosts: Hosts;
  /** The hosts that last failed this call, oldest first. One is always left out. */
  readonly #shunned: number[] = [];
  #failures = 0;
  #untrusted = 0;
  #backoff = leastPause;
  #retryAfter = 0;

  constructor(hosts: Hosts) {
    this.#hosts = hosts;
  }

  /**
   * Returns the client's host, or the first after it that is not shunned.
   * So a call comes to every host in a round, wherever other calls move the client.
   */
  next(): number {
    let host = this.#hosts.current;
    while (this.#shunned.includes(host)) host = (host + 1) % this.#hosts.servers.length;
    return host;
  }

  /** Moves the client on from a host, and returns the pause before the next try, if that could help. */
  failed(host: number, error: WasmactorError): number | undefined {
    if (!mayPass(error)) return undefined;
    const hosts = this.#hosts.servers.length;
    if (this.#hosts.current === host) this.#hosts.current = (host + 1) % hosts; // Calls that fail together move it once.
    if (this.#shunned.push(host) === hosts) this.#shunned.shift();
    this.#untrusted = error.code === "untrusted" ? this.#untrusted + 1 : 0;
    if (this.#untrusted >= hosts) return undefined;
    this.#retryAfter = Math.max(this.#retryAfter, error.retryAfter);
    // Another host may be well, but a full mailbox or a spent quota is the same on all.
    if (++this.#failures % hosts !== 0 && error.status !== 429) return 0;
    const pause = this.#retryAfter + (this.#backoff * (1 + Math.random())) / 2;
    this.#backoff = Math.min(2 * this.#backoff, mostPause);
    this.#retryAfter = 0;
    return pause;
  }
}

/** Sends requests to whichever host answers. */
export class Hosts {
  readonly servers: readonly string[];
  readonly timeout: number;
  readonly tryTimeout: number;
  readonly renewsToken: boolean;
  /** Which of the servers a new call tries first. */
  current = 0;
  readonly #config: Config;
  readonly #fetch: Fetch;

  constructor(config: Config) {
    this.servers = [config.servers].flat().map((server) => {
      if (!/^https?:\/\/[^/?#@,\s]+(\/[^?#,\s]*)?$/.test(server)) {
        throw new TypeError(`the server ${JSON.stringify(server)} is not a URL such as http://127.0.0.1:8080`);
      }
      return new URL(server).href.replace(/\/+$/, "");
    });
    if (this.servers.length === 0) throw new TypeError("a client needs a server's URL, such as http://127.0.0.1:8080");
    this.timeout = config.timeout ?? 30_000;
    this.tryTimeout = config.tryTimeout ?? 5000;
    if (!(this.timeout > 0 && this.tryTimeout > 0)) throw new TypeError("a client's time-outs must be positive");
    this.renewsToken = typeof config.token === "function";
    this.#config = config;
    this.#fetch = config.ca === undefined ? (url, init) => fetch(url, init) : trusting(config.ca);
  }

  server(host: number): string {
    return this.servers[host] ?? "";
  }

  /** Returns the body of a 2xx answer from any host. */
  send(request: Request): Promise<string> {
    return this.persist(request, (server, limit) => this.try(server, request, limit));
  }

  /** Calls `attempt` with one host after another until it is settled, or there is no time for another. */
  async persist<T>(request: Request, attempt: (server: string, limit: number) => Promise<T>): Promise<T> {
    const wait = request.wait ?? 0;
    const deadline = performance.now() + (request.timeout ?? this.timeout) + wait;
    const tries = new Tries(this);
    let patience = this.tryTimeout;
    let last: WasmactorError | undefined;
    do {
      const [host, start] = [tries.next(), performance.now()];
      try {
        return await attempt(this.server(host), Math.min(patience + wait, deadline - start));
      } catch (error) {
        if (!(error instanceof WasmactorError)) throw error;
        last = after(error, last);
      }
      if (request.signal?.aborted) break;
      if (last.status === 0 && performance.now() - start >= 0.9 * patience) patience *= 2; // It may be the request that is slow.
      const pause = tries.failed(host, last);
      // A try with no time to be answered would only put the outcome in doubt.
      if (pause === undefined || deadline - performance.now() < pause + leastPause) break;
      await sleep(pause, request.signal);
    } while (!request.signal?.aborted);
    if (request.signal?.aborted) last.cause = request.signal.reason;
    throw Object.assign(last, { idempotencyKey: request.headers?.["Idempotency-Key"] });
  }

  /** Sends a request once. */
  async try(server: string, request: Request, milliseconds: number): Promise<string> {
    const limit = new Limit(milliseconds, request.signal);
    // The host's own time-out names the message, so it should come first.
    const timeout = duration(Math.max(milliseconds - Math.min(milliseconds / 5, 1000), 1));
    try {
      return await readAll(await this.open(server, request.asks ? { ...request, query: { timeout } } : request, limit));
    } catch (thrown) {
      limit.abort();
      throw lost(thrown, server, request.method !== "GET");
    } finally {
      limit.release();
    }
  }

  /** Returns a 2xx answer. */
  async open(server: string, request: Request, limit: Limit): Promise<Answer> {
    const { url, headers } = await this.#prepare(server, request, limit).catch((thrown: unknown) => {
      throw notSent(thrown);
    });
    const { method, body = null } = request;
    const response = await this.#fetch(url, { method, headers, body, signal: limit.signal, redirect: "manual" });
    const [reader, decoder] = [response.body?.getReader(), new TextDecoder()];
    const answer = {
      contentType: response.headers.get("Content-Type") ?? "",
      async read() {
        const bytes = (await reader?.read())?.value as Uint8Array | undefined;
        return bytes && decoder.decode(bytes, { stream: true });
      },
    };
    if (response.status >= 200 && response.status < 300) return answer;
    const error = problemOf(await readAll(answer), method !== "GET", response.status);
    throw Object.assign(error, { retryAfter: 1000 * Math.max(Number(response.headers.get("Retry-After")) || 0, 0) });
  }

  async #prepare(server: string, request: Request, limit: Limit): Promise<{ url: string; headers: Headers }> {
    const traceparent = request.traceparent ?? this.#config.traceparent?.();
    const source = this.#config.token;
    const token = (typeof source === "function" ? await Promise.race([source(), limit.reached()]) : source)?.trim();
    limit.signal.throwIfAborted();
    const headers = new Headers();
    for (const [name, value] of Object.entries({ ...request.headers, traceparent, Authorization: token && `Bearer ${token}` })) {
      if (!value) continue;
      if (/[^\t -~\x80-\uffff]/.test(value)) throw new TypeError(`the ${name} header cannot hold a control character`);
      headers.set(name, String.fromCharCode(...new TextEncoder().encode(value))); // A header is bytes.
    }
    const query = Object.entries(request.query ?? {}).flatMap(([name, value]) =>
      value === undefined ? [] : [`${name}=${encodeURIComponent(value)}`],
    );
    return { url: `${server}/v1/${request.path.map(segment).join("/")}${query.length ? "?" : ""}${query.join("&")}`, headers };
  }
}

/** A URL folds "." and ".." away, however they are encoded, so hosts also know them after a byte that no text has. */
function segment(text: string): string {
  if (typeof text !== "string") throw new TypeError(`a name or an id is ${typeof text}, and must be a string`);
  return text === "." || text === ".." ? `%FF${text}` : encodeURIComponent(text);
}

async function readAll(answer: Answer): Promise<string> {
  let text = "";
  for (let piece; (piece = await answer.read()) !== undefined;) {
    if ((text += piece).length > maxAnswer) throw new Error(`the answer is over ${maxAnswer >> 20} MiB`);
  }
  return text;
}
