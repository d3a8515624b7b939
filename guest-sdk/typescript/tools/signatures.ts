import type TS from "typescript";
import type { NoticeName, Shape, Signature, Signatures } from "../src/codec/shape.ts";
import { ts } from "./compiler.ts";
import { isSdkFile, Mistake, shortPath } from "./project.ts";
import { sdkName, shapeOf, Unsupported } from "./shapes.ts";

const noticeNames: Partial<Record<string, NoticeName>> = { Replied: "answer", Ended: "ended", ChildFailed: "childFailed" };
const nothing: Shape = { is: "object", fields: [] };

const choicesOf = (type: TS.Type): TS.Type[] => (type.isUnion() ? type.types : [type]);

/** Returns the types in a call of `actor` or of a behaviour's method, and nothing for any other call. */
export function signaturesOf(program: TS.Program, call: TS.CallExpression): Signatures | undefined {
  const checker = program.getTypeChecker();
  const resolved = checker.getResolvedSignature(call);
  const declaration = resolved?.declaration;
  if (!declaration || !isSdkFile(declaration.getSourceFile().fileName) || sdkName(resolved.getReturnType()) !== "Behaviour")
    return undefined;
  const method = ts.getNameOfDeclaration(declaration)?.getText();

  function explained(node: TS.Node, what: string, find: () => Omit<Signature, "place">): Signature {
    const file = node.getSourceFile();
    const place = `${shortPath(file.fileName)}:${file.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
    try {
      return { place, ...find() };
    } catch (error) {
      throw error instanceof Unsupported ? new Mistake(`${place}: ${what}: ${error.message}`) : error;
    }
  }

  function handlerSignature(handler: TS.Type): Omit<Signature, "place"> {
    const [signature] = handler.getCallSignatures();
    if (!signature) return { input: { is: "any" } };
    const reply = method === "apply" || method === "upcast" ? undefined : replyOf(signature.getReturnType());
    const parameter = signature.parameters[method === "upcast" ? 0 : 1];
    if (!parameter) return { input: nothing, reply };
    const input = checker.getTypeOfSymbol(parameter);
    const notice = noticeOf(input);
    if (notice && method !== "decide")
      throw new Unsupported(`only a command can have the field "${notice.field}"; copy what you need of it`);
    return { input: shapeOf(program, input, "read", notice?.field), reply, notice };
  }

  function noticeOf(input: TS.Type): Signature["notice"] {
    for (const property of input.getProperties()) {
      for (const choice of choicesOf(checker.getTypeOfSymbol(property))) {
        const name = noticeNames[sdkName(choice) ?? ""];
        const reply = choice.getProperty("reply");
        if (name)
          return {
            name,
            field: property.name,
            reply: reply ? shapeOf(program, checker.getTypeOfSymbol(reply), "read") : nothing,
          };
      }
    }
    return undefined;
  }

  /** A reply is encoded whatever its type, so one that cannot be described only goes unpublished. */
  function replyOf(returned: TS.Type): Shape | undefined {
    const replies = choicesOf(returned)
      .flatMap((type) => (sdkName(type) === "Decision" ? checker.getTypeArguments(type as TS.TypeReference).slice(0, 1) : [type]))
      .filter((type) => !(type.flags & ts.TypeFlags.Never));
    try {
      const shapes = [
        ...new Map(replies.map((type) => shapeOf(program, type, "written")).map((s) => [JSON.stringify(s), s])).values(),
      ];
      if (shapes.some((shape) => shape.is === "any" || shape.is === "raw")) return undefined;
      if (shapes.length < 2) return shapes[0];
      // Each numbers its recursive types from zero.
      return JSON.stringify(shapes).includes('"is":"ref"') ? undefined : { is: "union", of: shapes };
    } catch (error) {
      if (error instanceof Unsupported) return undefined;
      throw error;
    }
  }

  if (method === "actor") {
    const [state] = checker.getTypeArguments(resolved.getReturnType() as TS.TypeReference);
    return state && { state: explained(call, "the state", () => ({ input: shapeOf(program, state, "written") })) };
  }
  if (method === "migrate") {
    // As the call has it, so that a type argument counts as an annotation does.
    const [, convert] = resolved.parameters;
    const parameter = convert && checker.getTypeOfSymbol(convert).getCallSignatures()[0]?.parameters[0];
    const old = parameter && checker.getTypeOfSymbol(parameter);
    return (
      old && { state: explained(call.arguments[0] ?? call, "the old state", () => ({ input: shapeOf(program, old, "written") })) }
    );
  }
  const [argument] = call.arguments;
  if (!argument) return undefined;
  const given = checker.getTypeAtLocation(argument);
  const handlers = method === "decide" || method === "upcast" ? (given.getCallSignatures()[0]?.getReturnType() ?? given) : given;
  const found = handlers
    .getProperties()
    .map((p): [string, TS.Type, TS.Node] => [p.name, checker.getTypeOfSymbol(p), p.declarations?.[0] ?? argument]);
  const unnamed = handlers.getStringIndexType();
  if (unnamed) found.push(["*", unnamed, argument]);
  return Object.fromEntries(
    found.map(([name, type, node]) => [name, explained(node, `"${name}"`, () => handlerSignature(type))]),
  );
}
