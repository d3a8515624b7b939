// Joins QuickJS and glue.wat into engine.wasm. `wasmactord build` runs it once, in a copy of this folder, after `npm ci`.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import process from "node:process";

// Wasm 2.0, which is all that a host runs.
const features = [
  "bulk-memory",
  "bulk-memory-opt",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
];
const kept = ["memory", "_initialize", "load_script", "wasmactor_abi_1", "wasmactor_buffer", "wasmactor_run"];

/** @param {string} tool @param {string[]} args */
function binaryen(tool, ...args) {
  execFileSync(process.execPath, [`node_modules/binaryen/bin/${tool}`, ...features.map((f) => `--enable-${f}`), ...args], {
    stdio: ["ignore", "ignore", "inherit"],
  });
}

// QuickJS imports its hooks from "env", so that is the glue's name.
binaryen(
  "wasm-merge",
  "glue.wat",
  "env",
  "node_modules/quickjs-wasi/quickjs.wasm",
  "qjs",
  "--rename-export-conflicts",
  "-o",
  "merged.wasm",
);
writeFileSync("roots.json", JSON.stringify(kept.map((name) => ({ name, export: name, root: true }))));
binaryen("wasm-metadce", "merged.wasm", "-f", "roots.json", "-o", "engine.wasm");
