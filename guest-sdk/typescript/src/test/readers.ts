// Choosing, as the host does, which of an event's readers takes what was stored.
import { untyped } from "../codec/codec.ts";
import type { Fields } from "../codec/put.ts";
import { RawJson } from "../codec/raw.ts";
import { storedSchemaOf } from "../guest/manifest.ts";
import type { Tables } from "../guest/tables.ts";

/** The keywords that the SDK's schemas have. */
interface Schema {
  $defs?: Record<string, Schema>;
  $ref?: string;
  anyOf?: Schema[];
  enum?: unknown[];
  const?: unknown;
  type?: string | string[];
  minimum?: bigint;
  maximum?: bigint;
  items?: Schema;
  prefixItems?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | false;
}

/** Returns the name that apply gets for a stored event. */
export function operationFor(tables: Tables, name: string, data: string): string {
  const current = tables.event.get(name);
  const upcasters = [...tables.upcasters].filter(([, upcaster]) => upcaster.event === name);
  if (!upcasters.length) return name;
  const readers = [...(current ? [[name, current] as const] : []), ...upcasters];
  const value = untyped.decode(data);
  const first = (exactly: boolean) => readers.find(([, { signature }]) => fits(storedSchemaOf(signature), value, exactly));
  return (first(true) ?? first(false) ?? readers[0])?.[0] ?? name;
}

/** Leniently, an object may lack fields or have more, but not both. */
function fits(root: Schema, data: unknown, exactly: boolean): boolean {
  function holds(schema: Schema | undefined, value: unknown): boolean {
    if (!schema) return true;
    if (schema.$ref) return holds(root.$defs?.[schema.$ref.replace("#/$defs/", "")], value);
    if (schema.anyOf) return schema.anyOf.some((choice) => holds(choice, value));
    if (schema.enum || "const" in schema) return (schema.enum ?? [schema.const]).includes(value);
    if (!schema.type) return true;
    const kinds = [schema.type].flat();
    if (kinds.includes("integer") && (typeof value === "bigint" || Number.isInteger(value)))
      return (value as number) >= (schema.minimum ?? -Infinity) && (value as number) <= (schema.maximum ?? Infinity);
    if (!kinds.includes(kindOf(value))) return false;
    if (Array.isArray(value)) {
      if (!schema.items && value.length !== (schema.prefixItems?.length ?? 0)) return false;
      return value.every((item, i) => holds(schema.items ?? schema.prefixItems?.[i], item));
    }
    return kindOf(value) !== "object" || object(schema, value as Fields);
  }

  function object({ properties = {}, required = [], additionalProperties: rest }: Schema, fields: Fields): boolean {
    if (rest) return Object.values(fields).every((item) => holds(rest, item));
    const known = Object.keys(fields).filter((key) => Object.hasOwn(properties, key));
    const lacks = required.some((key) => !known.includes(key));
    const more = known.length < Object.keys(fields).length;
    return !(exactly ? lacks || more : lacks && more) && known.every((key) => holds(properties[key], fields[key]));
  }

  return holds(root, data);
}

function kindOf(value: unknown): string {
  if (typeof value === "bigint" || value instanceof RawJson) return "number";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}
