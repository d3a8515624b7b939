// What the HTTP API answers, as far as the console reads it.

/** A number that a double would change, kept as it was written. */
interface RawJSON {
  readonly rawJSON: string;
}

interface JSON {
  rawJSON(text: string): RawJSON;
  isRawJSON(value: unknown): value is RawJSON;
  parse(text: string, reviver: (key: string, value: unknown, context: { source?: string }) => unknown): unknown;
}

type Child = Node | string | number | false | null | undefined | Child[];
type Query = Record<string, string | number | boolean | null | undefined>;

/** What a page is given: the decoded parts of its address after the first, and the parameters. */
interface Place {
  parts: string[];
  query: URLSearchParams;
}

interface Page<T> {
  items: T[];
  next: string | null;
}

interface Address {
  type: string;
  id: string;
}

interface Failure {
  code: string;
  detail: string;
}

interface Identity {
  name: string;
  role: "admin" | "call" | "read";
  types?: string[];
  ids?: string[];
  topics?: string[];
  subscriptions?: string[];
  endpoints?: string[];
  expires?: string;
}

interface Token extends Identity {
  id: string;
  created: string;
  max_rate?: number;
}

interface AuditLine {
  time: string;
  who: string;
  action: string;
  path: string;
  status: number;
  detail?: unknown;
  host?: string;
  from: string;
}

interface Actor extends Address {
  seq: number;
  status: string;
  depth: number;
}

interface ActorState extends Address {
  seq: number;
  state: unknown;
}

interface StoredEvent {
  seq: number;
  name: string;
  data: unknown;
  time: string;
}

interface Message extends Address {
  message_id: string;
  status: string;
  command: string;
  time: string;
  body?: unknown;
  reply?: unknown;
  error?: Failure;
  waiting?: string;
  due?: string;
  attempts?: number;
  idempotency_key?: string;
  sender?: Address;
  trace_id?: string;
  caused_by?: string;
  caused?: string[];
}

interface Mailbox {
  status: string;
  depth: number;
  stashed: number;
  explanation: string;
  advice?: string;
  head?: Message;
  parent?: Address;
}

interface Timer {
  name: string;
  command: string;
  body: unknown;
  due: string;
  every?: string;
  cron?: string;
  zone?: string;
  message_id: string;
}

interface LogLine {
  time: string;
  level: string;
  text: string;
}

interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  prefixItems?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  format?: string;
}

interface Handler {
  schema?: Schema;
  private?: boolean;
}

interface Deployment {
  type: string;
  version: number;
  sha256: string;
  share?: number;
}

interface ActorType extends Deployment {
  rollout?: Deployment;
  indexes: string[];
  commands: Record<string, Handler>;
  events: Record<string, Handler>;
  queries: Record<string, Handler>;
  state?: Schema;
  [setting: string]: unknown;
}

interface Version {
  version: number;
  sha256: string;
  time?: string;
  previous?: number;
  share: number;
  turns: number;
  failures: number;
  last_failure?: string;
}

interface Difference {
  path: string;
  before?: unknown;
  after?: unknown;
}

interface Rehearsal {
  actors: number;
  identical: number;
  different: number;
  failed: number;
  events: number;
  samples: { id: string; differences?: Difference[]; error?: Failure }[];
  refusal?: string;
}

interface Host {
  name: string;
  up: boolean;
  draining: boolean;
  removing?: boolean;
  note?: string;
}

interface Partition {
  id: number;
  owner: string;
  epoch: number;
  actors: number;
  lag: number;
  share: number;
  journal_bytes: number;
  splitting: boolean;
  replicas: { host: string; up: boolean; lag: number }[];
}

interface Cluster {
  hosts: Host[];
  partitions: Partition[];
}

interface Subscription {
  name: string;
  source: { type?: string; topic?: string };
  filter?: unknown;
  sink: Record<string, unknown>;
  paused: boolean;
  status: string;
  lag: number;
  lag_is_upper_bound?: boolean;
  error?: string;
}

interface Source {
  name: string;
  type: string;
  command?: string;
  kafka: unknown;
  status: string;
  lag: number | null;
  error?: string;
}

interface Topic {
  topic: string;
  messages: number;
  bytes: number;
}

interface TypeStats {
  type: string;
  turns: number;
  rejected: number;
  failed: number;
  dead_lettered: number;
  waiting: number;
  stuck: number;
  retrying: number;
  dead_letters: number;
  latency_counts: number[];
}

interface HostStats {
  name: string;
  started: string;
  disk_free_bytes: number;
  disk_used_bytes: number;
  memory_bytes: number;
  types: TypeStats[];
}

interface Stats {
  time: string;
  latency_bounds: number[];
  hosts: HostStats[];
}
