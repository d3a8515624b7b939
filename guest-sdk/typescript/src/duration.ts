/** A length of time, in milliseconds. */
export type Duration = number | bigint;

export const seconds = (n: number): number => n * 1000;
export const minutes = (n: number): number => n * 60_000;
export const hours = (n: number): number => n * 3_600_000;
export const days = (n: number): number => n * 86_400_000;

const longest = 2n ** 63n - 1n;

/** Rounds up, so that a short wait is neither early nor taken for the default, and saturates. */
export function millis(duration: Duration): bigint {
  if (duration <= 0) return 0n;
  if (duration >= longest) return longest;
  if (typeof duration === "bigint") return duration;
  if (Number.isFinite(duration)) return BigInt(Math.ceil(duration));
  throw new TypeError(`${String(duration)} is not a duration; give a number of milliseconds`);
}
