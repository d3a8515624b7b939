import type { Coder } from "./coder.ts";
import { Misfit, want } from "./misfit.ts";
import { put, type Fields } from "./put.ts";
import type { Mode } from "./shape.ts";
import { fieldsOf, writeItems } from "./stringify.ts";

function asArray(value: unknown): unknown[] {
  if (!Array.isArray(value)) throw want("an array");
  return value;
}

/** Parsed JSON holds instances too, which stand for numbers and text. */
function parsedObject(json: unknown): Fields {
  if (typeof json !== "object" || json === null || Object.getPrototypeOf(json) !== Object.prototype) throw want("an object");
  return json as Fields;
}

function givenObject(value: unknown): Fields {
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw want("an object");
  return value as Fields;
}

function sequence(coderAt: (index: number) => Coder, length?: number): Omit<Coder, "zero"> {
  function itemsOf(value: unknown): unknown[] {
    const items = asArray(value);
    if (length !== undefined && items.length !== length) throw want(`${length} items`);
    return items;
  }
  const writeItem = (item: unknown, i: number) => coderAt(i).write(item);
  return {
    read(json, exact) {
      const given = itemsOf(json);
      const items: unknown[] = [];
      let i = 0;
      try {
        for (; i < given.length; i++) items[i] = coderAt(i).read(given[i], exact);
      } catch (thrown) {
        throw Misfit.within(thrown, i);
      }
      return items;
    },
    write: (value) => writeItems(itemsOf(value), writeItem),
    child: (key) => (typeof key === "number" ? coderAt(key) : undefined),
  };
}

export const array = (item: Coder): Coder => ({ ...sequence(() => item), zero: () => [] });

export const tuple = (items: Coder[]): Coder => ({
  ...sequence((i) => items[i] as Coder, items.length),
  zero: () => items.map((item) => item.zero()),
});

export function set(item: Coder): Coder {
  const list = array(item);
  return {
    ...list,
    read: (json, exact) => new Set(list.read(json, exact) as unknown[]),
    write(value) {
      if (!(value instanceof Set)) throw want("a Set");
      return list.write([...value]);
    },
    zero: () => new Set(),
  };
}

/** Visits in the order of the keys, since the order in which they were written carries no meaning. */
function eachField(fields: Fields, visit: (key: string, value: unknown) => void): void {
  for (const key of Object.keys(fields).sort()) {
    try {
      if (fields[key] !== undefined) visit(key, fields[key]);
    } catch (thrown) {
      throw Misfit.within(thrown, key);
    }
  }
}

export const record = (item: Coder): Coder => ({
  read(json, exact) {
    const fields: Fields = {};
    eachField(parsedObject(json), (key, value) => put(fields, key, item.read(value, exact)));
    return fields;
  },
  write(value) {
    const texts: string[] = [];
    eachField(givenObject(value), (key, field) => texts.push(`${JSON.stringify(key)}:${item.write(field)}`));
    return `{${texts.join()}}`;
  },
  child: () => item,
  zero: () => ({}),
});

export function map(item: Coder): Coder {
  const fields = record(item);
  return {
    ...fields,
    read: (json, exact) => new Map(Object.entries(fields.read(json, exact) as Fields)),
    write(value) {
      if (!(value instanceof Map)) throw want("a Map");
      return fields.write(fieldsOf(value));
    },
    zero: () => new Map(),
  };
}

export interface Member {
  name: string;
  coder: Coder;
  optional: boolean;
  nullable: boolean;
}

export function object(declared: Member[], mode: Mode): Coder {
  // An absent field with a name such as "constructor" is not undefined.
  const members = declared.map((m) => ({ ...m, label: `${JSON.stringify(m.name)}:`, inherited: m.name in Object.prototype }));
  const coders = new Map<unknown, Coder>(members.map((m) => [m.name, m.coder]));
  const strict = mode === "strict";
  const lenient = mode === "lenient";
  const count = members.length;

  function refuseUnknown(fields: Fields): void {
    for (const key in fields) {
      if (!coders.has(key) && fields[key] !== undefined && Object.hasOwn(fields, key))
        throw Misfit.within(new Misfit("there is no such field"), key);
    }
  }

  // Counted loops, because an interpreter pays dearly for an iterator.
  return {
    read(json, exact) {
      const given = parsedObject(json);
      if (strict) refuseUnknown(given);
      const fields: Fields = {};
      let name = "";
      try {
        for (let i = 0; i < count; i++) {
          const m = members[i] as (typeof members)[number];
          name = m.name;
          const value = m.inherited && !Object.hasOwn(given, name) ? undefined : given[name];
          if (value !== undefined && (value !== null || m.nullable || !(lenient || m.optional)))
            fields[name] = m.coder.read(value, exact);
          else if (m.optional) continue;
          else if (lenient) fields[name] = m.coder.zero();
          else throw new Misfit("it is missing");
        }
      } catch (thrown) {
        throw Misfit.within(thrown, name);
      }
      return fields;
    },
    write(value) {
      const given = givenObject(value);
      if (strict) refuseUnknown(given);
      let text = "";
      let name = "";
      try {
        for (let i = 0; i < count; i++) {
          const m = members[i] as (typeof members)[number];
          name = m.name;
          const field = m.inherited && !Object.hasOwn(given, name) ? undefined : given[name];
          if (field !== undefined || !m.optional) text += (text ? "," : "") + m.label + m.coder.write(field);
        }
      } catch (thrown) {
        throw Misfit.within(thrown, name);
      }
      return "{" + text + "}";
    },
    child: (key) => coders.get(key),
    zero: () => Object.fromEntries(members.filter((m) => !m.optional).map((m) => [m.name, m.coder.zero()])),
  };
}

/** Takes the first choice that fits. */
export function union(choices: Coder[], nullable: boolean): Coder {
  function first<T>(attempt: (choice: Coder) => T): T {
    const problems = new Set<string>();
    for (const choice of choices) {
      try {
        return attempt(choice);
      } catch (thrown) {
        if (!(thrown instanceof Misfit)) throw thrown;
        problems.add(thrown.toString());
      }
    }
    throw new Misfit([...problems].join(", or ").slice(0, 500));
  }
  return {
    raw: choices.some((choice) => choice.raw),
    read: (json, exact) => first((choice) => choice.read(json, exact)),
    write: (value) => first((choice) => choice.write(value)),
    child(key) {
      const guides = choices.map((choice) => choice.child?.(key));
      return guides.find((guide) => guide?.raw) ?? guides.find((guide) => guide?.child);
    },
    zero: () => (nullable ? null : choices[0]?.zero()),
  };
}
