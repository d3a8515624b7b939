import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { bundle } from "./bundle.ts";
import { Mistake, sdkPath } from "./project.ts";

/** Runs tests under Node's own runner, compiled as a build would, and returns its exit status. */
export async function test(words: string[]): Promise<number> {
  const flags = words.filter((word) => word.startsWith("-"));
  const named = words.filter((word) => !word.startsWith("-"));
  const tests = (named.length ? named : findTests(".")).map((name) => resolve(name));
  if (tests.length === 0) throw new Mistake("there are no tests; put them in files whose names end in .test.ts or .test.js");
  const outdir = realpathSync(mkdtempSync(join(tmpdir(), "wasmactor-test-")));
  try {
    const files = await bundle(tests, ["node"], {
      entryPoints: tests,
      outdir,
      outExtension: { ".js": ".mjs" },
      format: "esm",
      platform: "node",
      target: "node20",
      define: { sdkSources: JSON.stringify(sdkPath("src/")) },
      // Packages written as CommonJS need one.
      banner: { js: `const require = (await import("node:module")).createRequire(${JSON.stringify(resolve("package.json"))});` },
      sourcemap: "inline",
    });
    for (const file of files) {
      mkdirSync(dirname(file.path), { recursive: true });
      writeFileSync(file.path, file.contents);
    }
    // In Wasm there is no __proto__ accessor either.
    const args = ["--enable-source-maps", "--disable-proto=delete", "--test", ...flags, ...files.map((file) => file.path)];
    // In Wasm every host is in UTC.
    return spawnSync(process.execPath, args, { stdio: "inherit", env: { ...process.env, TZ: "UTC" } }).status ?? 1;
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}

function findTests(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    return entry.isDirectory() ? findTests(path) : /\.test\.m?[jt]s$/.test(entry.name) ? [path] : [];
  });
}
