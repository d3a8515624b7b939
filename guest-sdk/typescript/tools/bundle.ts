import * as esbuild from "esbuild";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type TS from "typescript";
import { check } from "./check.ts";
import { ts } from "./compiler.ts";
import { Mistake } from "./project.ts";
import { signaturesOf } from "./signatures.ts";

/** Checks these files, and bundles them with each behaviour's types written into its definition. */
export async function bundle(roots: string[], types: string[], options: esbuild.BuildOptions): Promise<esbuild.OutputFile[]> {
  const { program, authored } = check(roots, types);
  const annotated = new Map(authored.map((file) => [resolve(file.fileName), annotate(program, file)]));
  const plugin: esbuild.Plugin = {
    name: "types",
    setup(build) {
      build.onLoad({ filter: /\.[cm]?[jt]s$/ }, ({ path }) => {
        const contents = annotated.get(path);
        return contents === undefined ? undefined : { contents, loader: path.endsWith("ts") ? "ts" : "js" };
      });
    },
  };
  // Left to itself, esbuild would obey a tsconfig.json in a folder above the project.
  const settings = existsSync("tsconfig.json") ? { tsconfig: "tsconfig.json" } : { tsconfigRaw: {} };
  try {
    const result = await esbuild.build({
      ...options,
      ...settings,
      bundle: true,
      write: false,
      logLevel: "silent",
      plugins: [plugin],
    });
    return result.outputFiles;
  } catch (error) {
    const { errors } = error as Partial<esbuild.BuildFailure>;
    if (!errors) throw error;
    throw new Mistake((await esbuild.formatMessages(errors.map(withOwnAdvice), { kind: "error" })).join("").trim());
  }
}

/** esbuild would suggest bundling for Node. */
function withOwnAdvice(message: esbuild.Message): esbuild.PartialMessage {
  if (!message.notes.some((note) => note.text.includes("built into node"))) return message;
  return { ...message, notes: [{ text: "A behaviour has none of Node's modules. Use a package that also runs in browsers." }] };
}

/** Adds no line break, so that every line keeps its number. */
function annotate(program: TS.Program, file: TS.SourceFile): string {
  let text = "";
  let copied = 0;
  function visit(node: TS.Node): void {
    ts.forEachChild(node, visit);
    const signatures = ts.isCallExpression(node) && signaturesOf(program, node);
    if (!signatures) return;
    text += `${file.text.slice(copied, node.end)}.typed(JSON.parse(${JSON.stringify(JSON.stringify(signatures))}))`;
    copied = node.end;
  }
  visit(file);
  return text + file.text.slice(copied);
}
