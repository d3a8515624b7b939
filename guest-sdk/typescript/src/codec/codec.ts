import { mayBeRounded, type Coder } from "./coder.ts";
import * as containers from "./containers.ts";
import { Misfit } from "./misfit.ts";
import { longNumber, parseExactly } from "./parse.ts";
import { put, type Fields } from "./put.ts";
import { RawJson } from "./raw.ts";
import { integer, literal, scalars } from "./scalars.ts";
import type { Mode, Shape } from "./shape.ts";

/** Turns JSON text into values of one type, and back. Either throws a {@link Misfit} for what does not fit. */
export interface Codec {
  decode(text: string): unknown;
  encode(value: unknown): string;
}

const modes: Mode[] = ["strict", "open", "lenient"];

export function codecOf(root: Shape, rootMode: Mode): Codec {
  const kinds = new Set<Shape["is"]>();
  const recursive = new Map<number, Shape>();
  const made = new Map<Shape, Partial<Record<Mode, Coder>>>();

  function coderOf(shape: Shape, mode: Mode): Coder {
    const byMode = made.get(shape) ?? {};
    made.set(shape, byMode);
    kinds.add(shape.is);
    return (byMode[mode] ??= make(shape, mode));
  }

  function make(shape: Shape, mode: Mode): Coder {
    switch (shape.is) {
      case "integer":
        return integer(shape.range);
      case "literal":
        return literal(shape.value);
      case "array":
      case "set":
      case "record":
      case "map":
        return containers[shape.is](coderOf(shape.of, mode));
      case "tuple":
        return containers.tuple(shape.of.map((item) => coderOf(item, mode)));
      case "object":
        return containers.object(
          shape.fields.map((f) => ({ ...f, coder: coderOf(f.shape, mode), nullable: isNullable(f.shape) })),
          mode,
        );
      case "union": {
        // Read leniently, any object fits the first choice, so stricter readings come first.
        const readings = shape.of.filter(isCompound).length > 1 ? modes.slice(0, modes.indexOf(mode) + 1) : [mode];
        return containers.union(
          readings.flatMap((m) => shape.of.map((choice) => coderOf(choice, m))),
          isNullable(shape),
        );
      }
      case "recursive":
        recursive.set(shape.id, shape.of);
        return coderOf(shape.of, mode);
      case "ref":
        return deferred(() => coderOf(recursive.get(shape.id) as Shape, mode));
      default:
        return scalars[shape.is];
    }
  }

  function isNullable(shape: Shape): boolean {
    if (shape.is === "union") return shape.of.some(isNullable);
    if (shape.is === "recursive") return isNullable(shape.of);
    if (shape.is === "ref") return isNullable(recursive.get(shape.id) as Shape);
    return shape.is === "any" || shape.is === "raw" || (shape.is === "literal" && shape.value === null);
  }

  const coder = coderOf(root, rootMode);
  const keepsText = kinds.has("raw");
  const untyped = kinds.has("any");
  const whole = kinds.has("integer");

  /** Asks the cheapest question that the type allows, since reading exactly is several times slower. */
  function mayHaveLost(text: string, json: unknown): boolean {
    if (keepsText && (root.is === "object" && text.length > longText ? rewrite(json, coder) : JSON.stringify(json)) !== text)
      return true;
    // A typed integer notices that it is too large, but not that a fraction was rounded away.
    return (untyped || (whole && text.includes("."))) && longNumber.test(text);
  }

  return {
    decode(text) {
      let json: unknown;
      try {
        json = JSON.parse(text);
      } catch (error) {
        throw error instanceof SyntaxError ? new Misfit(`it is not JSON: ${error.message}`) : error;
      }
      try {
        if (!mayHaveLost(text, json)) return coder.read(json, false);
      } catch (thrown) {
        if (thrown !== mayBeRounded) throw thrown;
      }
      return coder.read(parseExactly(text, coder), true);
    },
    encode: (value) => coder.write(value),
  };
}

/** From here on, writing a value a second time costs more than avoiding it. */
const longText = 1000;

/** Does what `JSON.stringify` does, and leaves each raw field as its text, so that reading it need not write it again. */
function rewrite(json: unknown, coder: Coder): string {
  if (typeof json !== "object" || json === null || Array.isArray(json)) return JSON.stringify(json);
  const fields = Object.entries(json).map(([key, value]) => {
    const text = JSON.stringify(value);
    if (coder.child?.(key)?.raw) put(json as Fields, key, new RawJson(text));
    return `${JSON.stringify(key)}:${text}`;
  });
  return `{${fields.join()}}`;
}

function deferred(coder: () => Coder): Coder {
  return {
    read: (json, exact) => coder().read(json, exact),
    write: (value) => coder().write(value),
    child: (key) => coder().child?.(key),
    zero: () => coder().zero(),
  };
}

const isCompound = (shape: Shape): boolean => "of" in shape || shape.is === "object" || shape.is === "ref";

/** For values of no declared type. Integers that a number would round become bigints, and other such numbers RawJson. */
export const untyped = codecOf({ is: "any" }, "open");
