import { writeFileSync } from "node:fs";
import { build } from "./build.ts";
import { saveCompiledCompiler } from "./compiler.ts";
import { Mistake } from "./project.ts";
import { test } from "./test.ts";

const usage = `In a behaviour's folder:
  wasmactor-ts test [FILE...] [--FLAG...]   runs the *.test.ts and *.test.js files; flags go to \`node --test\`
  wasmactor-ts bundle FILE                  writes the script that \`wasmactord build\` loads into the engine`;

async function main([command, ...rest]: string[]): Promise<void> {
  if (command === "test") process.exitCode = await test(rest);
  else if (command === "bundle" && rest[0]) writeFileSync(rest[0], await build());
  else throw new Mistake(usage);
}

main(process.argv.slice(2))
  .catch((error: unknown) => {
    console.error(error instanceof Mistake ? error.message : error);
    process.exitCode = 1;
  })
  .finally(saveCompiledCompiler);
