import { SourceMap, type SourceMapPayload } from "node:module";
import { resolve } from "node:path";
import type { Places } from "../src/engine/places.ts";
import { bundle } from "./bundle.ts";
import { entryFile, isSdkFile, sdkPath, shortPath } from "./project.ts";

const startName = "start";

/** Returns the script that the engine loads. */
export async function build(): Promise<string> {
  const entry = entryFile();
  const from = (path: string) => JSON.stringify(`./${shortPath(path)}`);
  const files = await bundle([entry, sdkPath("engine/globals.d.ts")], [], {
    // With require, the author's code runs only once the globals are there, and where what it throws is caught.
    stdin: {
      contents: `import { start } from ${from(sdkPath("src/engine/start.ts"))}; start(() => require(${from(entry)}).default);`,
      resolveDir: resolve("."),
      sourcefile: startName,
    },
    outfile: "bundle.js",
    format: "iife",
    platform: "browser",
    target: "es2023",
    define: { "process.env.NODE_ENV": '"production"', global: "globalThis" },
    sourcemap: "external",
    sourcesContent: false,
    legalComments: "eof",
  });
  const text = (ending: string) => files.find((file) => file.path.endsWith(ending))?.text ?? "";
  const places = placesOf(text(".js"), JSON.parse(text(".map")) as SourceMapPayload);
  return `"use strict"; const wasmactorPlaces = ${JSON.stringify(places)};\n${text(".js")}`;
}

/** Boils a source map down to lines, which is all that an error shows. */
function placesOf(code: string, payload: SourceMapPayload): Places {
  const map = new SourceMap(payload);
  const files = payload.sources.map(decodeURI).map((source) => (source === startName || isSdkFile(source) ? "" : source));
  const numbers = new Map(payload.sources.map((source, i) => [source, files[i] ? i : undefined]));
  const lines = code.split("\n").map((text, line) => {
    const stretches: number[] = [];
    for (const { index } of text.matchAll(/[\w$]+/g)) {
      const found = map.findEntry(line, index);
      const file = "originalSource" in found ? numbers.get(found.originalSource) : undefined;
      if (file === undefined || !("originalLine" in found)) break;
      if (stretches.at(-1) !== found.originalLine + 1) stretches.push(index, file, found.originalLine + 1);
    }
    return stretches.join();
  });
  // The table itself is the script's first line.
  return { files, lines: ["", ...lines].join(";") };
}
