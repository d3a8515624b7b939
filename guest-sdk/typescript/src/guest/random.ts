/** Returns what `Math.random` is for one operation: sfc32. Appliers use it in a replay, so it must never change. */
export function seeded(seed: bigint): () => number {
  let a = 0;
  let b = Number(BigInt.asIntN(32, seed));
  let c = Number(BigInt.asIntN(32, seed >> 32n));
  let counter = 1;

  function next(): number {
    const word = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + word) | 0;
    return word;
  }

  // Seeds that differ in one bit need some rounds to part.
  for (let i = 0; i < 12; i++) next();
  return () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}
