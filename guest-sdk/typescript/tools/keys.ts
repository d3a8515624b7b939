import type TS from "typescript";
import { ts } from "./compiler.ts";

/** Replaces the text from `start` to `end`. */
export type Edit = [start: number, end: number, text: string];

/** Returns the edits that send a computed key through src/guest/keys.ts: those that go before the node's own, and after. */
export function keyEdits(checker: TS.TypeChecker, node: TS.Node): { before: Edit[]; after: Edit[] } | undefined {
  const insert = (at: number, text: string): Edit => [at, at, text];
  const replace = (token: TS.Node, text: string): Edit => [token.getStart(), token.end, text];
  const mayBeInherited = (key: TS.Expression) =>
    !ts.isStringLiteralLike(key) &&
    !ts.isPrivateIdentifier(key) &&
    !(checker.getTypeAtLocation(key).flags & (ts.TypeFlags.NumberLike | ts.TypeFlags.ESSymbolLike));

  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.InKeyword && mayBeInherited(node.left)) {
    return {
      before: [insert(node.getStart(), " wasmactorKeys.has(")],
      after: [replace(node.operatorToken, ","), insert(node.end, ")")],
    };
  }
  if (!ts.isElementAccessExpression(node) || !mayBeInherited(node.argumentExpression)) return undefined;
  if (node.expression.kind === ts.SyntaxKind.SuperKeyword || isConstructed(node)) return undefined;
  const bracket = node.getChildren().find((child) => child.kind === ts.SyntaxKind.OpenBracketToken) as TS.Node;
  const optional = ts.isOptionalChain(node);
  return {
    before: [insert(node.getStart(), optional ? " wasmactorKeys.maybe(" : " wasmactorKeys.at(")],
    after: [
      ...(node.questionDotToken ? [replace(node.questionDotToken, "")] : []),
      replace(bracket, optional ? ")?.(wasmactorKeys.object, (" : ", ("),
      [node.end - 1, node.end, "))[wasmactorKeys.key]"],
    ],
  };
}

/** In `new a[b].c()`, a call would take the `new` for itself. */
function isConstructed(node: TS.Node): boolean {
  const { parent } = node;
  if (ts.isNewExpression(parent)) return parent.expression === node;
  const continues =
    ts.isPropertyAccessExpression(parent) || ts.isElementAccessExpression(parent) || ts.isNonNullExpression(parent);
  return continues && parent.expression === node && isConstructed(parent);
}
