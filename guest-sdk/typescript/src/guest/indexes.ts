import type { Shape } from "../codec/shape.ts";

const mostIndexes = 16;

/** Throws for an index that could never find an actor. The compiler sees neither JavaScript nor the end of a long path. */
export function checkIndexes(indexes: unknown, state: Shape): void {
  if (!Array.isArray(indexes) || !indexes.every((path) => typeof path === "string"))
    throw new TypeError('indexes must be a list of the state\'s fields, as in ["status", "customer.id"]');
  if (indexes.length > mostIndexes)
    throw new TypeError(`there are ${indexes.length} indexes, and at most ${mostIndexes} are allowed; remove some`);
  for (const [i, path] of indexes.entries()) {
    const problem = indexes.indexOf(path) < i ? "it is there twice; remove one" : problemOf(path.split("."), state);
    if (problem) throw new TypeError(`index "${path}": ${problem}`);
  }
}

function problemOf(steps: string[], state: Shape): string | undefined {
  if (steps.includes("")) return "a field's name is missing; put one dot between each two";
  const recursive = new Map<number, Shape>();

  /** All that a value may be, with each list's items in its place. */
  function choicesOf(shapes: Shape[]): Shape[] {
    const all = new Set(shapes);
    const found: Shape[] = [];
    for (const shape of all) {
      if (shape.is === "recursive") recursive.set(shape.id, shape.of);
      if (shape.is === "ref") all.add(recursive.get(shape.id) as Shape);
      else if (shape.is === "union" || shape.is === "tuple") shape.of.forEach((part) => all.add(part));
      else if (shape.is === "array" || shape.is === "set" || shape.is === "recursive") all.add(shape.of);
      else if (shape.is !== "literal" || shape.value !== null) found.push(shape);
    }
    return found;
  }

  let choices = choicesOf([state]);
  for (const [i, step] of steps.entries()) {
    if (choices.some((shape) => shape.is === "any" || shape.is === "raw")) return undefined;
    const fields = choices.flatMap((shape) => (shape.is === "object" ? shape.fields : []));
    const next = [
      ...fields.filter((field) => field.name === step).map((field) => field.shape),
      ...choices.flatMap((shape) => (shape.is === "record" || shape.is === "map" ? [shape.of] : [])),
    ];
    if (next.length === 0) {
      const known = [...new Set(fields.map((field) => field.name))].join(" ");
      return `${i ? `"${steps.slice(0, i).join(".")}"` : "the state"} shows no field "${step}"; it has [${known}]`;
    }
    choices = choicesOf(next);
  }
  if (choices.some((shape) => shape.is !== "object" && shape.is !== "record" && shape.is !== "map")) return undefined;
  return "it holds no string, number or boolean; add a dot and the name of a field inside it";
}
