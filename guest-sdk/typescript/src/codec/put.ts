export type Fields = Record<string, unknown>;

/** Sets a field whose name came from outside. Assigning to "__proto__" would set the prototype. */
export function put(object: Fields, key: string, value: unknown): void {
  if (key === "__proto__") Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  else object[key] = value;
}
