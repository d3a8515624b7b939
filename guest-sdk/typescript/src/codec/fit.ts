// Replies and states are written whole, with any fields that their types omit, so they are checked apart from that.
import { Misfit, want } from "./misfit.ts";
import type { Fields } from "./put.ts";
import { integer, literal, scalars } from "./scalars.ts";
import type { Shape } from "./shape.ts";
import { fieldsOf, stringify } from "./stringify.ts";

/** Returns the value, or a copy if an integer in it is -0. Throws a Misfit if it is not of its type. */
type Fit = (value: unknown) => unknown;

/** Takes a value and what `stringify` made of it, and returns the text to send. Throws if the value is not of its type. */
export type Check = (value: unknown, text: string) => string;

export function checkOf(shape: Shape | undefined, what: string): Check {
  const fit = shape ? fitOf(shape, new Map()) : anything;
  return (value, text) => {
    try {
      // A shape does not say whether a type has undefined, except for a field.
      const fitted = value === undefined ? value : fit(value);
      return Object.is(fitted, value) ? text : stringify(fitted);
    } catch (thrown) {
      throw Misfit.blame(thrown, what);
    }
  };
}

/** Returns a function that says how a value is not of the type, if it is not. */
export function misfitOf(shape: Shape): (value: unknown) => Misfit | undefined {
  const fit = fitOf(shape, new Map());
  return (value) => {
    try {
      fit(value);
      return undefined;
    } catch (thrown) {
      if (thrown instanceof Misfit) return thrown;
      throw thrown;
    }
  };
}

const anything: Fit = (value) => value;

function fitOf(shape: Shape, recursive: Map<number, Fit>): Fit {
  const inner = (part: Shape) => fitOf(part, recursive);
  switch (shape.is) {
    case "any":
    case "raw":
      return anything;
    case "string":
    case "boolean":
    case "number":
      return (value) => (typeof value === shape.is ? value : scalars[shape.is].write(value));
    case "date":
    case "bytes":
      return writable(scalars[shape.is]);
    case "literal":
      return writable(literal(shape.value));
    case "integer": {
      const coder = integer(shape.range);
      return (value) => (coder.write(value) === "0" && value === 0 ? 0 : value);
    }
    case "array":
    case "set":
      return items([inner(shape.of)]);
    case "tuple":
      return items(shape.of.map(inner), shape.of.length);
    case "record":
    case "map":
      return entries(inner(shape.of));
    case "object":
      // The type {} holds nearly anything.
      return shape.fields.length ? object(shape.fields.map((f) => ({ ...f, fit: inner(f.shape) }))) : anything;
    case "union": {
      const choice = union(shape.of.map(inner));
      const literals = new Set<unknown>(shape.of.flatMap((part) => (part.is === "literal" ? [part.value] : [])));
      return (value) => (literals.has(value) ? value : choice(value));
    }
    case "recursive": {
      const fit = inner(shape.of);
      recursive.set(shape.id, fit);
      return fit;
    }
    case "ref":
      return (value) => (recursive.get(shape.id) as Fit)(value);
  }
}

const writable =
  (coder: { write(value: unknown): string }): Fit =>
  (value) => {
    coder.write(value);
    return value;
  };

function items(fits: Fit[], length?: number): Fit {
  return (value) => {
    const given = value instanceof Set ? [...(value as Set<unknown>)] : (value as unknown[]);
    if (!Array.isArray(given)) throw want("an array");
    if (length !== undefined && given.length !== length) throw want(`${length} items`);
    if (length === undefined && fits[0] === anything) return value;
    let copy: unknown[] | undefined;
    let i = 0;
    try {
      for (; i < given.length; i++) {
        const item = given[i];
        const fitted = item === undefined ? item : (fits[length ? i : 0] as Fit)(item);
        if (!Object.is(fitted, item)) (copy ??= [...given])[i] = fitted;
      }
    } catch (thrown) {
      throw Misfit.within(thrown, i);
    }
    return copy ?? value;
  };
}

function entries(fit: Fit): Fit {
  return (value) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) throw want("an object");
    const given = value instanceof Map ? fieldsOf(value) : value;
    const fitted = object(Object.keys(given).map((name) => ({ name, fit, optional: true })))(given);
    return fitted === given ? value : fitted;
  };
}

function object(members: { name: string; fit: Fit; optional: boolean }[]): Fit {
  return (value) => {
    if (typeof value !== "object" || value === null) throw want("an object");
    let copy: Fields | undefined;
    let name = "";
    try {
      for (let i = 0; i < members.length; i++) {
        const m = members[i] as (typeof members)[number];
        name = m.name;
        const field = (value as Fields)[name];
        // No function gets past stringify, so this one is inherited, as "constructor" is.
        if (m.optional && (field === undefined || typeof field === "function")) continue;
        const fitted = m.fit(field);
        if (fitted !== field || (field === 0 && !Object.is(fitted, field))) (copy ??= { ...value })[name] = fitted;
      }
    } catch (thrown) {
      throw Misfit.within(thrown, name);
    }
    return copy ?? value;
  };
}

function union(choices: Fit[]): Fit {
  return (value) => {
    let problems: Set<string> | undefined;
    for (let i = 0; i < choices.length; i++) {
      try {
        return (choices[i] as Fit)(value);
      } catch (thrown) {
        if (!(thrown instanceof Misfit)) throw thrown;
        (problems ??= new Set()).add(thrown.toString());
      }
    }
    throw new Misfit([...(problems ?? [])].join(", or ").slice(0, 500));
  };
}
