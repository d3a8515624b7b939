import type { Definition } from "../behaviour.ts";
import { checkOf, type Check } from "../codec/fit.ts";
import { Misfit } from "../codec/misfit.ts";
import type { Fields } from "../codec/put.ts";
import { pack, unpack, type Table } from "../codec/snapshot.ts";
import { stringify } from "../codec/stringify.ts";
import { Op, Status, type Frame, type Runtime } from "./abi.ts";
import { LazyContext } from "./context.ts";
import { isHidden, manifestOf, shownShape } from "./manifest.ts";
import { migrate } from "./migrations.ts";
import { newsOf } from "./news.ts";
import { resultOf } from "./result.ts";
import { tablesOf, type Kind } from "./tables.ts";
import { cannotWait } from "./title.ts";
import { upcast, type Upcaster } from "./upcasters.ts";

/** One instance of a behaviour: the states of some actors, under handles. */
export interface Guest {
  run: (op: Op, handle: number, name: string, data: string) => Frame;
  /** The title of the handler that is running, if one is. */
  running: () => string | undefined;
}

const ok = (data: string): Frame => [Status.Ok, data, []];
const checked = (value: unknown, check: Check): Frame => ok(check(value, stringify(value)));
const done = ok("");
const invalid = (detail: string): Frame => [Status.Invalid, detail];
const notLoaded = (handle: number) => invalid(`handle ${handle} holds no state; load it first`);

/** Throws for a mistake in the definition. */
export function createGuest(behaviour: Definition, runtime: Runtime): Guest {
  const tables = tablesOf(behaviour);
  const manifest = manifestOf(behaviour, tables);
  const checkState = checkOf(shownShape(tables.stateShape), "the state");
  const states: unknown[] = [];
  const context = new LazyContext(runtime);
  let title: string | undefined;

  function run(op: Op, handle: number, name: string, data: string): Frame {
    title = undefined;
    try {
      if (op === Op.Apply) return call("event", handle, name, data);
      if (op === Op.Decide) return call("command", handle, name, data);
      return op === Op.Query ? call("query", handle, name, data) : manage(op, handle, name, data);
    } catch (thrown) {
      return [Status.Panicked, runtime.explain(thrown, running())];
    }
  }

  function call(kind: Kind, handle: number, name: string, data: string): Frame {
    const state = states[handle];
    if (state === undefined) return notLoaded(handle);
    const entry = tables[kind].get(name);
    if (!entry) {
      const upcaster = kind === "event" && tables.upcasters.get(name);
      if (upcaster) return applyOld(upcaster, handle, data);
      return invalid(`unknown ${kind} "${name}"; this behaviour has [${[...tables[kind].keys()].join(" ")}]`);
    }
    title = entry.title;
    const { handler, news } = entry;
    let input: unknown;
    try {
      input = entry.codec.decode(data || "{}");
    } catch (thrown) {
      if (thrown instanceof Misfit) return invalid(`${kind} "${name}": ${thrown.toString()}`);
      throw thrown;
    }
    if (kind === "event") {
      // An applier that throws may have changed the state half way, so it is lost.
      states[handle] = undefined;
      const next = handler(state, input);
      if (next === undefined) throw new TypeError("the applier returned nothing; return the next state");
      if (next instanceof Promise) throw new TypeError(`the applier returned a promise, but ${cannotWait}`);
      states[handle] = next;
      return done;
    }
    context.reset();
    if (kind === "query") return checked(handler(state, input, context), entry.checkReply);
    if (news) {
      if (context.fields[10] !== news.notice) return invalid(`command "${name}" is a callback, so only the host can deliver it`);
      input = { ...(input as Fields), [news.field]: newsOf(context.fields, news.reply) };
    }
    return resultOf(handler(state, input, context), tables.command, entry.checkReply);
  }

  function applyOld(upcaster: Upcaster, handle: number, data: string): Frame {
    title = upcaster.title;
    let old: unknown;
    try {
      old = upcaster.codec.decode(data || "{}");
    } catch (thrown) {
      if (thrown instanceof Misfit) return invalid(`${title}: ${thrown.toString()}`);
      throw thrown;
    }
    for (const [name, body] of upcast(upcaster, old)) {
      const result = call("event", handle, name, body);
      if (result !== done) return result;
    }
    return done;
  }

  function load(handle: number, version: string, data: string): Frame {
    const migration = version ? tables.migrations.get(version) : undefined;
    if (version && !migration)
      return invalid(
        `unknown snapshot version "${version}"; this behaviour migrates [${[...tables.migrations.keys()].join(" ")}]`,
      );
    let state: unknown;
    try {
      state = unpack(data || migration ? (JSON.parse(data) as Table) : tables.initial);
    } catch (error) {
      if (error instanceof SyntaxError || error instanceof TypeError)
        return invalid(`the snapshot cannot be read: ${error.message}`);
      throw error;
    }
    if (migration) {
      title = migration.title;
      const misfit = migration.whole && migration.misfit(state);
      if (misfit) return invalid(`the snapshot is not of the type that ${title} takes: ${misfit.toString()}`);
      state = migrate(migration, state);
    }
    states[handle] = state;
    return done;
  }

  function manage(op: Op, handle: number, name: string, data: string): Frame {
    const state = states[handle];
    switch (op) {
      case Op.Load:
        return load(handle, name, data);
      case Op.Drop:
        if (state !== undefined) states[handle] = undefined;
        return done;
      case Op.State:
        return state === undefined ? notLoaded(handle) : checked(shown(state), checkState);
      case Op.Snapshot:
        return state === undefined ? notLoaded(handle) : ok(JSON.stringify(pack(state)));
      case Op.Describe:
        return ok(manifest);
      default:
        return invalid(`unknown operation ${op}; rebuild with a newer SDK`);
    }
  }

  /** Where the state is a dictionary, its keys are data, and none is hidden. */
  function shown(state: unknown): unknown {
    if (tables.stateShape.is === "record" || state === null || Object.getPrototypeOf(state) !== Object.prototype) return state;
    return Object.fromEntries(Object.entries(state as Fields).filter(([field]) => !isHidden(field)));
  }

  const running = () => title;
  return { run, running };
}
