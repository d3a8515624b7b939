import type { Fields } from "./put.ts";
import { ranges, type Field, type Mode, type Shape } from "./shape.ts";

/** Returns a self-contained JSON Schema 2020-12. `mode` is how the value is read, if it is an input. */
export function schemaOf(root: Shape, mode?: Mode): Fields {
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
          properties: shape.fields.length ? Object.fromEntries(shape.fields.map((f) => [f.name, describeField(f)])) : undefined,
          required: required.length ? required : undefined,
          additionalProperties: mode === "strict" ? false : undefined,
        };
      }
      case "recursive":
        defs[`t${shape.id}`] = describe(shape.of);
        return describe({ is: "ref", id: shape.id });
      case "ref":
        return { $ref: `#/$defs/t${shape.id}` };
    }
  }

  /** Other languages write null for an optional field that is absent. */
  function describeField({ shape, optional }: Field): Fields {
    const schema = describe(shape);
    if (!optional || !mode || shape.is === "any" || shape.is === "raw") return schema;
    const choices = shape.is === "union" ? shape.of : [shape];
    if (choices.some((choice) => choice.is === "literal" && choice.value === null)) return schema;
    if (schema["type"]) return { ...schema, type: [schema["type"], "null"] };
    return describe({ is: "union", of: [...choices, { is: "literal", value: null }] });
  }

  const schema = describe(root);
  return Object.keys(defs).length ? { ...schema, $defs: defs } : schema;
}
