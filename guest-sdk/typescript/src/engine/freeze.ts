import { RawJson } from "../codec/raw.ts";

/** What objects often set on themselves, although they inherit it. */
const overridden = new Set<PropertyKey>(["constructor", "name", "message", "toString", "toLocaleString", "toJSON", "valueOf"]);

/** The built-ins that there are now, with those that no global names. */
export function builtIns(): unknown[] {
  const unnamed = [[].values(), new Map().values(), new Set().values(), ""[Symbol.iterator](), "".matchAll(/./g)];
  const functions = [function* () {}, async function () {}, async function* () {}];
  return [
    ...Object.getOwnPropertyNames(globalThis).map((name): unknown => Reflect.get(globalThis, name)),
    unnamed,
    functions,
    RawJson,
  ];
}

/** Freezes all that the roots lead to, since every actor in an instance shares it. The global object stays open. */
export function freeze(roots: unknown[]): void {
  Reflect.deleteProperty(Object.prototype, "__proto__");
  const found = new Set<unknown>(roots);
  for (const object of found) {
    if (Object(object) !== object || object === globalThis) continue;
    const isPrototype = Object.hasOwn(object as object, "constructor");
    const allOverridden = object === Object.prototype || object === Function.prototype;
    found.add(Object.getPrototypeOf(object));
    for (const key of Reflect.ownKeys(object as object)) {
      const field: Record<string, unknown> = { ...Object.getOwnPropertyDescriptor(object, key) };
      found.add(field["value"]).add(field["get"]).add(field["set"]);
      if (field["writable"] && field["configurable"] && (allOverridden || (isPrototype && overridden.has(key))))
        allowOverride(object as object, key, field["value"]);
    }
    Object.freeze(object);
  }
}

/** A frozen field would also refuse `heir[key] = value`, which an accessor can allow. */
function allowOverride(prototype: object, key: PropertyKey, inherited: unknown): void {
  Object.defineProperty(prototype, key, {
    get: () => inherited,
    set(this: object, value: unknown) {
      if (this === prototype) throw new TypeError(`'${String(key)}' is read-only`);
      Object.defineProperty(this, key, { value, enumerable: true, writable: true, configurable: true });
    },
  });
}
