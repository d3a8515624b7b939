import * as esbuild from "esbuild";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type TS from "typescript";
import { check } from "./check.ts";
import { ts } from "./compiler.ts";
import { keyEdits, type Edit } from "./keys.ts";
import { Mistake, sdkPath } from "./project.ts";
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
      inject: [sdkPath("src/guest/keys.ts")],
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
  const edits: Edit[] = [];
  function visit(node: TS.Node): void {
    const keys = keyEdits(program.getTypeChecker(), node);
    if (keys) edits.push(...keys.before);
    ts.forEachChild(node, visit);
    if (keys) edits.push(...keys.after);
    const signatures = ts.isCallExpression(node) && signaturesOf(program, node);
    if (signatures) edits.push([node.end, node.end, `.typed(JSON.parse(${JSON.stringify(JSON.stringify(signatures))}))`]);
  }
  visit(file);
  let text = "";
  let copied = 0;
  // The sort is stable, so edits at one place stay nested as their nodes are.
  for (const [start, end, replacement] of edits.sort((a, b) => a[0] - b[0])) {
    text += file.text.slice(copied, start) + replacement;
    copied = end;
  }
  return text + file.text.slice(copied);
}
