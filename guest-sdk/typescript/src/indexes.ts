import type { RawJson } from "./codec/raw.ts";

/** What JSON shows as a string, a number or a boolean. */
type Scalar = string | number | bigint | boolean | Date | Uint8Array;

type Table = ReadonlyMap<unknown, unknown>;
type List<T> = readonly T[] | ReadonlySet<T>;

/**
 * What may follow a field of type T in a path. A recursive type has endless paths,
 * so the compiler follows only the first few steps, and guest/indexes.ts the rest.
 */
type Rest<T, Steps extends unknown[]> = unknown extends T
  ? "" | `.${string}`
  : T extends null | undefined
    ? never
    : T extends Scalar
      ? ""
      : Steps["length"] extends 4
        ? "" | `.${string}`
        : T extends RawJson | Table
          ? "" | `.${string}`
          : T extends List<infer Item>
            ? Rest<Item, [...Steps, 0]>
            : { [K in keyof T]-?: K extends string | number ? `.${K}${Rest<T[K], [...Steps, 0]>}` : never }[keyof T];

type Undotted<P> = P extends `._${string}` ? never : P extends `.${infer Path}` ? Path : never;

/** A path to a string, number or boolean in the state S, as in "customer.id". It goes through a list to each item. */
export type Indexable<S> = Undotted<Rest<S, []>>;

export interface Indexes<S> {
  /** Up to 16 fields of the state, by which actors can be listed and counted. An operator can override them. */
  indexes?: readonly Indexable<S>[];
}
