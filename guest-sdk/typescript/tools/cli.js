#!/usr/bin/env node
// Runs main.ts, which Node 20 cannot do alone. Its tools are the project's: a linked SDK has none beside it.
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import { compileFunction } from "node:vm";

const sdk = fileURLToPath(new URL("..", import.meta.url));
const require = createRequire(join(process.cwd(), "package.json"));

try {
  for (const tool of ["esbuild", "typescript"]) require.resolve(tool);
} catch {
  process.stderr.write(
    "this needs esbuild and typescript; run `npm install --save-dev esbuild typescript@5` in the behaviour's folder\n",
  );
  process.exit(1);
}

/** @type {(id: "esbuild") => typeof import("esbuild")} */
const load = require;
const { outputFiles } = await load("esbuild").build({
  entryPoints: [join(sdk, "tools", "main.ts")],
  bundle: true,
  packages: "external",
  platform: "node",
  format: "cjs",
  tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
  define: { sdkFolder: JSON.stringify(sdk) },
  write: false,
});
Reflect.apply(compileFunction(outputFiles[0]?.text ?? "", ["require"], { filename: "wasmactor-ts" }), undefined, [require]);
