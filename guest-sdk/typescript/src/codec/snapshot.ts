// A snapshot is a flat table of a state's objects, so it keeps sharing and cycles, and any depth will do.
import { put, type Fields } from "./put.ts";
import { RawJson } from "./raw.ts";

/** What JSON holds exactly, a row's number, or a tag and the text of some other primitive. */
type Cell = string | number | boolean | null | [number] | ["bigint" | "number" | "undefined", string];
type Row = [kind: string, ...cells: Cell[]];

/** The first row is an array that holds the state. */
export type Table = Row[];

export function pack(state: unknown): Table {
  const objects: object[] = [[state]];
  const rowOf = new Map<object, number>();

  function cell(value: unknown): Cell {
    if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
    if (typeof value === "number") {
      if (Object.is(value, -0)) return ["number", "-0"];
      return Number.isFinite(value) ? value : ["number", `${value}`];
    }
    if (typeof value === "bigint") return ["bigint", `${value}`];
    if (value === undefined) return ["undefined", ""];
    if (typeof value !== "object") throw unfit(typeof value);
    let row = rowOf.get(value);
    if (row === undefined) rowOf.set(value, (row = objects.push(value) - 1));
    return [row];
  }

  const table: Table = [];
  for (let i = 0; i < objects.length; i++) {
    const [kind, contents] = open(objects[i] as object);
    const row: Row = [kind];
    for (let j = 0; j < contents.length; j++) row[j + 1] = cell(contents[j]);
    table[i] = row;
  }
  return table;
}

function open(object: object): [kind: string, contents: ArrayLike<unknown>] {
  const prototype: unknown = Object.getPrototypeOf(object);
  switch (prototype) {
    case Object.prototype:
    case null:
      return [prototype ? "object" : "bare", Object.entries(object).flat()];
    case Array.prototype:
      return ["array", object as unknown[]];
    case RawJson.prototype:
      return ["raw", [(object as RawJson).text]];
    case Map.prototype:
      return ["map", [...(object as Map<unknown, unknown>)].flat()];
    case Set.prototype:
      return ["set", [...(object as Set<unknown>)]];
    case Date.prototype:
      return ["date", [`${(object as Date).getTime()}`]];
    case Uint8Array.prototype:
      return ["bytes", object as Uint8Array];
  }
  throw unfit(object.constructor.name);
}

const unfit = (what: string) =>
  new TypeError(
    `a snapshot cannot restore the ${what} in the state; keep plain objects, arrays, Map, Set, Date, Uint8Array and RawJson`,
  );

/** Returns a state that shares nothing with the table. */
export function unpack(table: Table): unknown {
  const objects = table.map(shell);

  function value(cell: Cell | undefined): unknown {
    if (typeof cell !== "object" || cell === null) return cell;
    if (cell.length === 1) return objects[cell[0]];
    return cell[0] === "bigint" ? BigInt(cell[1]) : cell[0] === "number" ? Number(cell[1]) : undefined;
  }

  for (let i = 0; i < table.length; i++) {
    const row = table[i] as Row;
    const kind = row[0];
    const object = objects[i];
    if (kind === "array") {
      for (let j = 1; j < row.length; j++) (object as unknown[])[j - 1] = value(row[j]);
    } else if (kind === "object" || kind === "bare") {
      for (let j = 1; j < row.length; j += 2) put(object as Fields, row[j] as string, value(row[j + 1]));
    } else if (kind === "map") {
      for (let j = 1; j < row.length; j += 2) (object as Map<unknown, unknown>).set(value(row[j]), value(row[j + 1]));
    } else if (kind === "set") {
      for (let j = 1; j < row.length; j++) (object as Set<unknown>).add(value(row[j]));
    }
  }
  return (objects[0] as unknown[])[0];
}

function shell(row: Row): unknown {
  switch (row[0]) {
    case "array":
      return [];
    case "object":
      return {};
    case "raw":
      return new RawJson(row[1] as string);
    case "map":
      return new Map();
    case "set":
      return new Set();
    case "date":
      return new Date(Number(row[1]));
    case "bytes":
      return Uint8Array.from(row.slice(1) as number[]);
    case "bare":
      return Object.create(null);
  }
  throw new TypeError("it has a row of an unknown kind");
}
