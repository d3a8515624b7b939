// Loads the TypeScript compiler. Most of a small build is V8 compiling it, so V8's work is kept between builds.
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import type TypeScript from "typescript";

const { version } = JSON.parse(readFileSync(require.resolve("typescript/package.json"), "utf8")) as { version: string };
if (!/^[56]\./.test(version)) {
  console.error(
    `the SDK reads types with the API of TypeScript 5 or 6, and this is ${version}; run \`npm install --save-dev typescript@5\``,
  );
  process.exit(1);
}

const file = require.resolve("typescript");
const cacheFile = join(
  "node_modules",
  ".cache",
  "wasmactor",
  `typescript-${version}-${statSync(file).size}-${process.version}-${process.arch}`,
);

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

const cachedData = readCache();
const script = new Script(`(function (exports, require, module, __filename, __dirname) {${readFileSync(file, "utf8")}\n})`, {
  filename: file,
  cachedData,
});
const loaded = { exports: {} };
(script.runInThisContext() as (...values: unknown[]) => void)(loaded.exports, require, loaded, file, dirname(file));

export const ts = loaded.exports as typeof TypeScript;

/** Call it last, so that what is kept includes the functions that were compiled on first use. */
export function saveCompiledCompiler(): void {
  if (process.exitCode || (cachedData && !script.cachedDataRejected)) return;
  try {
    mkdirSync(dirname(cacheFile), { recursive: true });
    writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData());
    renameSync(`${cacheFile}.${process.pid}`, cacheFile);
  } catch {
    // A project that cannot be written to builds all the same, only slower.
  }
}
