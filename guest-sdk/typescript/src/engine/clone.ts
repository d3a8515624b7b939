import { put, type Fields } from "../codec/put.ts";

type ViewClass = new (buffer: ArrayBuffer, offset: number, length: number) => object;

/** The web's function of this name, without transfers. */
export function structuredClone<T>(original: T): T {
  const copies = new Map<object, object>();

  function clone(value: unknown): unknown {
    if (typeof value === "function" || typeof value === "symbol" || value instanceof Promise || value instanceof WeakMap) {
      throw Object.assign(new Error("the value could not be cloned"), { name: "DataCloneError" });
    }
    if (typeof value !== "object" || value === null) return value;
    const known = copies.get(value);
    if (known) return known;
    const copy = shell(value);
    copies.set(value, copy);
    if (value instanceof Map) for (const [key, item] of value) (copy as typeof value).set(clone(key), clone(item));
    else if (value instanceof Set) for (const item of value) (copy as typeof value).add(clone(item));
    else if (!ArrayBuffer.isView(value)) for (const [key, item] of Object.entries(value)) put(copy as Fields, key, clone(item));
    return copy;
  }

  function shell(value: object): object {
    if (Array.isArray(value)) return new Array<unknown>(value.length);
    if (value instanceof Map) return new Map();
    if (value instanceof Set) return new Set();
    if (value instanceof Date) return new Date(value.getTime());
    if (value instanceof RegExp) return new RegExp(value);
    if (value instanceof ArrayBuffer) return value.slice(0);
    if (value instanceof Error) {
      const known = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError].find(
        (type) => value instanceof type,
      );
      return new (known ?? Error)(value.message);
    }
    if (!ArrayBuffer.isView(value)) return {};
    const length = "length" in value ? (value.length as number) : value.byteLength;
    return new (value.constructor as ViewClass)(clone(value.buffer) as ArrayBuffer, value.byteOffset, length);
  }

  return clone(original) as T;
}
