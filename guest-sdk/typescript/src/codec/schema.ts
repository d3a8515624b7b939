import type { Fields } from "./put.ts";
import { ranges, type Shape } from "./shape.ts";

/** Returns a self-contained JSON Schema 2020-12. If `closed`, it refuses unknown fields. */
export function schemaOf(root: Shape, closed: boolean): Fields {
  const defs: Fields = {};

  function describe(shape: Shape): Fields {
    switch (shape.is) {
      case "any":
      case "raw":
        return {};
      case "string":
      case "boolean":
      case "number":
        return { type: shape.is };
      case "date":
        return { type: "string", format: "date-time" };
      case "bytes":
        return { type: "string", contentEncoding: "base64" };
      case "integer":
        return { type: "integer", minimum: ranges[shape.range][0], maximum: ranges[shape.range][1] };
      case "literal":
        return shape.value === null ? { type: "null" } : { const: shape.value };
      case "array":
      case "set":
        return { type: "array", items: describe(shape.of) };
      case "record":
      case "map":
        return { type: "object", additionalProperties: describe(shape.of) };
      case "tuple": {
        const length = shape.of.length;
        return { type: "array", prefixItems: length ? shape.of.map(describe) : undefined, minItems: length, maxItems: length };
      }
      case "union": {
        const values = shape.of.flatMap((choice) => (choice.is === "literal" ? [choice.value] : []));
        return values.length === shape.of.length ? { enum: values } : { anyOf: shape.of.map(describe) };
      }
      case "object": {
        const required = shape.fields.filter((f) => !f.optional).map((f) => f.name);
        return {
          type: "object",
          properties: shape.fields.length ? Object.fromEntries(shape.fields.map((f) => [f.name, describe(f.shape)])) : undefined,
          required: required.length ? required : undefined,
          additionalProperties: closed ? false : undefined,
        };
      }
      case "recursive":
        defs[`t${shape.id}`] = describe(shape.of);
        return describe({ is: "ref", id: shape.id });
      case "ref":
        return { $ref: `#/$defs/t${shape.id}` };
    }
  }

  const schema = describe(root);
  return Object.keys(defs).length ? { ...schema, $defs: defs } : schema;
}
