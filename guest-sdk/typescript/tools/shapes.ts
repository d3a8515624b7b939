import type TS from "typescript";
import type { Field, Range, Shape } from "../src/codec/shape.ts";
import { ts } from "./compiler.ts";
import { isSdkFile } from "./project.ts";

/** A type that has no JSON form. */
export class Unsupported extends Error {}

/** Ends a generic type that expands for ever. */
const maxDepth = 64;

const rangeMarks: Record<string, Range> = { __int: "int", __int32: "int32", __uint32: "uint32", __uint64: "uint64" };

/** The name of the SDK's class or interface that a type is, if it is one. */
export function sdkName(type: TS.Type): string | undefined {
  const symbol = type.getSymbol();
  return symbol?.declarations?.some((d) => isSdkFile(d.getSourceFile().fileName)) ? symbol.name : undefined;
}

/** Describes a type, less its field `omit`. What is only ever written, as the state is, may have more kinds of key. */
export function shapeOf(program: TS.Program, root: TS.Type, use: "read" | "written", omit?: string): Shape {
  const checker = program.getTypeChecker();
  const open = new Map<TS.Type, { id?: number }>();
  const path: string[] = [];
  let ids = 0;

  function refuse(type: TS.Type, advice: string): never {
    const where = path.length ? `field "${path.join(".")}": ` : "";
    throw new Unsupported(`${where}${checker.typeToString(type)} cannot be stored or sent; ${advice}`);
  }

  function describe(type: TS.Type): Shape {
    const outer = open.get(type);
    if (outer) return { is: "ref", id: (outer.id ??= ids++) };
    if (open.size > maxDepth) refuse(type, "it is nested too deeply");
    const mark: { id?: number } = {};
    open.set(type, mark);
    const shape = type.isUnion() ? union(type.types) : (primitive(type) ?? compound(type));
    open.delete(type);
    return mark.id === undefined ? shape : { is: "recursive", id: mark.id, of: shape };
  }

  function primitive(type: TS.Type): Shape | undefined {
    const is = (flags: TS.TypeFlags) => (type.isIntersection() ? type.types : [type]).some((t) => t.flags & flags);
    const F = ts.TypeFlags;
    if (is(F.Any | F.Unknown | F.Never | F.Undefined | F.Void | F.NonPrimitive)) return { is: "any" };
    if (is(F.Null)) return { is: "literal", value: null };
    if (type.isStringLiteral() || type.isNumberLiteral()) return { is: "literal", value: type.value };
    if (type.flags & F.BooleanLiteral) return { is: "literal", value: checker.typeToString(type) === "true" };
    if (is(F.BooleanLike)) return { is: "boolean" };
    if (is(F.StringLike)) return { is: "string" };
    if (!is(F.NumberLike | F.BigIntLike)) return undefined;
    const range =
      Object.entries(rangeMarks).find(([mark]) => type.getProperty(mark))?.[1] ?? (is(F.BigIntLike) ? "int64" : undefined);
    return range ? { is: "integer", range } : { is: "number" };
  }

  function union(types: TS.Type[]): Shape {
    let choices = types.filter((type) => !(type.flags & ts.TypeFlags.Undefined)).map(describe);
    // What is kept as text can be anything, null too.
    if (choices.some((choice) => choice.is === "raw")) return { is: "raw" };
    const others = choices.filter((choice) => choice.is !== "literal" || typeof choice.value !== "boolean");
    if (choices.length - others.length === 2) choices = [{ is: "boolean" }, ...others];
    // The compiler's order depends on unrelated code, and the first choice is a missing field's value.
    const byText = new Map(choices.map((choice) => [JSON.stringify(choice), choice]));
    const sorted = [...byText.keys()].sort().map((text) => byText.get(text) as Shape);
    return sorted.length === 1 ? (sorted[0] as Shape) : { is: "union", of: sorted };
  }

  function compound(type: TS.Type): Shape {
    if (sdkName(type) === "RawJson") return { is: "raw" };
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) refuse(type, "use a concrete type");
    if (type.getCallSignatures().length) refuse(type, "keep data only");
    const items = () => checker.getTypeArguments(type as TS.TypeReference);
    if (checker.isArrayType(type)) return { is: "array", of: describe(items()[0] as TS.Type) };
    if (checker.isTupleType(type)) {
      const { elementFlags } = (type as TS.TupleTypeReference).target;
      if (elementFlags.some((flags) => !(flags & ts.ElementFlags.Required)))
        refuse(type, "use an array, or a tuple of one length");
      return { is: "tuple", of: items().map(describe) };
    }
    const symbol = type.getSymbol();
    if (symbol && symbol.flags & ts.SymbolFlags.Class)
      refuse(type, "a class's instance would come back as a plain object, so use one");
    const builtIn = symbol?.declarations?.some((d) => program.isSourceFileDefaultLibrary(d.getSourceFile()));
    switch (builtIn ? symbol?.name : undefined) {
      case "Date":
        return { is: "date" };
      case "Uint8Array":
        return { is: "bytes" };
      case "Set":
      case "ReadonlySet":
        return { is: "set", of: describe(items()[0] as TS.Type) };
      case "Map":
      case "ReadonlyMap": {
        const [key, value] = items() as [TS.Type, TS.Type];
        const textual = (key.isUnion() ? key.types : [key]).every((t) => primitive(t)?.is === "string" || t.isStringLiteral());
        if (use === "read" && !textual) refuse(type, "use strings as its keys");
        return { is: "map", of: describe(value) };
      }
      default:
        return object(type);
    }
  }

  function object(type: TS.Type): Shape {
    const properties = checker.getPropertiesOfType(type).filter((p) => type !== root || p.name !== omit);
    const rest = type.getStringIndexType() ?? type.getNumberIndexType();
    if (rest && !(rest.flags & ts.TypeFlags.Never)) {
      if (properties.length) refuse(type, "give it named fields or an index signature, not both");
      return { is: "record", of: describe(rest) };
    }
    return { is: "object", fields: properties.flatMap(field) };
  }

  function field(property: TS.Symbol): Field[] {
    const type = checker.getTypeOfSymbol(property);
    // The compiler gives each of a union's object literals the others' fields, as undefined.
    if (type.flags & ts.TypeFlags.Undefined) return [];
    const optional =
      property.flags & ts.SymbolFlags.Optional || (type.isUnion() && type.types.some((t) => t.flags & ts.TypeFlags.Undefined));
    path.push(property.name);
    const shape = describe(type);
    path.pop();
    return [{ name: property.name, shape, optional: Boolean(optional) }];
  }

  return describe(root);
}
