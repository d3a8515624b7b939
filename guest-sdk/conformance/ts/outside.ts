import type { FetchRequest, RawJson } from "wasmactor";
import { unchanged, type Probe } from "./log.ts";

type Publish = { topic: string; key: string; value: RawJson; after_ms?: bigint };
type Fetch = { endpoint: string; method: string; path: string; body?: RawJson; timeout_ms?: bigint };

export const outside = () => ({
  publish: (probe: Probe, c: Publish) => unchanged(probe).publish(c.topic, c.value, { key: c.key, after: c.after_ms }),

  fetch(probe: Probe, c: Fetch) {
    // Any method goes through, so that the host is the one to refuse it.
    const method = c.method as FetchRequest["method"];
    const request = { method, path: c.path, body: c.body };
    return unchanged(probe).fetch(c.endpoint, request, { callback: "answered", timeout: c.timeout_ms });
  },
});
