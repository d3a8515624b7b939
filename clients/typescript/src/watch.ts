import { lost, problemOf, unexpected } from "./error.js";
import { leastPause, Limit, mostPause, sleep, Tries, type Answer, type Hosts, type Request } from "./hosts.js";
import { parseJson } from "./json.js";
import type { Entry, Feed, Frame, WatchOptions } from "./types.js";

/** Three of the host's heartbeats. */
const maxSilence = 45_000;
/** Well above the largest entry. */
const maxLine = 16 << 20;

export async function* watch(hosts: Hosts, feed: Feed, options: WatchOptions): AsyncGenerator<Frame, void> {
  const deadline = performance.now() + hosts.timeout;
  // An actor's own events do not name it.
  const implied = "type" in feed && feed.id !== undefined ? { type: feed.type, key: feed.id } : {};
  let position = options.after?.toString();
  let tries = new Tries(hosts);
  let began = false;
  while (!options.signal?.aborted) {
    const [host, start] = [tries.next(), performance.now()];
    const limit = new Limit(hosts.tryTimeout, options.signal);
    let connected = false;
    let error;
    try {
      const answer = await hosts.open(hosts.server(host), requestFor(feed, position), limit);
      if (!answer.contentType.startsWith("text/event-stream")) throw unexpected(200, answer.contentType, "a stream of events");
      began = connected = true;
      for await (const { id, event, data } of events(answer, limit, options.silence ?? maxSilence)) {
        if (event === "problem") throw problemOf(data ?? "", false);
        position = id ?? position;
        if (data !== undefined) yield { position: position ?? "", entry: { ...implied, ...parseEntry(data) } };
        limit.signal.throwIfAborted();
      }
      throw new Error("the host ended the stream");
    } catch (thrown) {
      error = lost(thrown, hosts.server(host), false);
    } finally {
      limit.abort();
    }
    if (options.signal?.aborted) return;
    if (connected && performance.now() - start > mostPause) tries = new Tries(hosts); // A host that is shutting down ends each stream at once.
    // If the token has expired, there may be a new one.
    const pause = connected && error.status === 401 && hosts.renewsToken ? leastPause : tries.failed(host, error);
    if (pause === undefined || (!began && deadline - performance.now() <= pause)) throw error;
    if (connected) options.onLost?.(error);
    await sleep(pause, options.signal);
  }
}

function requestFor(feed: Feed, after: string | undefined): Request {
  if ("topic" in feed) return { method: "GET", path: ["topics", feed.topic, "watch"], query: { after, key: feed.key } };
  const path = feed.id === undefined ? ["types", feed.type, "watch"] : ["actors", feed.type, feed.id, "watch"];
  return { method: "GET", path, query: { after } };
}

function parseEntry(data: string): Entry {
  try {
    return parseJson(data) as Entry;
  } catch {
    throw unexpected(200, data, "an entry");
  }
}

type Fields = Partial<Record<string, string>>;

/** Parses Server-Sent Events. Only a blank line makes one count, so one cut short is sent again. */
async function* events(answer: Answer, limit: Limit, silence: number): AsyncGenerator<Fields> {
  let fields: Fields = {};
  for (let rest = ""; rest.length <= maxLine;) {
    // The timer runs only while reading, so that a slow caller does not pass for a silent host.
    limit.restart(silence);
    const piece = await answer.read();
    limit.suspend();
    if (piece === undefined) return;
    const lines = (rest + piece).split(/\r?\n/);
    rest = lines.pop() ?? "";
    for (const line of lines) {
      const name = /^(id|event|data): /.exec(line)?.[1];
      if (name) fields[name] = line.slice(name.length + 2);
      if (line !== "") continue;
      yield fields;
      fields = {};
    }
  }
  throw unexpected(200, `a line of over ${maxLine >> 20} MiB`, "an entry");
}
