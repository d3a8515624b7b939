import { seeded } from "../src/guest/random.ts";

export interface Chance {
  below(n: number): number;
  pick<T>(...choices: T[]): T;
  some<T>(make: () => T): T[];
  text(): string;
}

/** Checks a property for many seeds, and names the one that breaks it. */
export function forSeeds(count: number, property: (chance: Chance) => void): void {
  for (let seed = 0; seed < count; seed++) {
    const random = seeded(BigInt(seed));
    const below = (n: number) => Math.floor(random() * n);
    const pick = <T>(...choices: T[]) => choices[below(choices.length)] as T;
    const some = <T>(make: () => T) => Array.from({ length: below(5) }, make);
    const text = () =>
      some(() => pick(...'a"\\/ \n\0é漢🦀\u2028{}[],:1e', "__proto__", "constructor", "1234567890123456789")).join("");
    try {
      property({ below, pick, some, text });
    } catch (cause) {
      throw new Error(`seed ${seed}`, { cause });
    }
  }
}
