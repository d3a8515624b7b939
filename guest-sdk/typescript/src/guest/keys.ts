// The build sends the author's `object[key]` and `key in object` through here (tools/keys.ts), so
// that a plain object is a dictionary in which "constructor" and "__proto__" are keys like any other.
import { put, type Fields } from "../codec/put.ts";

/** Whether the key would find what every object inherits, and nothing of this one's. */
function findsInherited(object: unknown, key: PropertyKey): boolean {
  if (object === null || object === undefined) return false;
  return Object.getPrototypeOf(object) === Object.prototype && !Object.hasOwn(object, key);
}

/** Has nothing under the key, and passes an assignment on. */
function standIn(object: Fields, key: string): object {
  return Object.defineProperty({}, key, {
    configurable: true,
    get: () => undefined,
    set: (value) => put(object, key, value),
  });
}

function at(object: unknown, key: PropertyKey): unknown {
  wasmactorKeys.key = key;
  return key in Object.prototype && findsInherited(object, key) ? standIn(object as Fields, String(key)) : object;
}

/** `key` and `object` are read as soon as they are set, so each expression is evaluated once, and in its order. */
export const wasmactorKeys = {
  key: "" as PropertyKey,
  object: undefined as unknown,
  at,
  maybe(object: unknown): typeof at | undefined {
    wasmactorKeys.object = object;
    return object === null || object === undefined ? undefined : at;
  },
  has: (key: PropertyKey, object: object): boolean => key in object && !(key in Object.prototype && findsInherited(object, key)),
};
