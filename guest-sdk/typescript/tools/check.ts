import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type TS from "typescript";
import { ts } from "./compiler.ts";
import { isSdkFile, Mistake } from "./project.ts";

/** Type-checks the author's files among these and their imports. `types` names the @types packages that they may use. */
export function check(roots: string[], types: string[]): { program: TS.Program; authored: TS.SourceFile[] } {
  const options: TS.CompilerOptions = {
    strict: true,
    ...projectOptions(),
    // Without it, the types would not say which fields may be null.
    strictNullChecks: true,
    target: ts.ScriptTarget.ES2023,
    lib: ["lib.es2024.d.ts"],
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    allowImportingTsExtensions: true,
    allowJs: true,
    noEmit: true,
    types,
  };
  const host = ts.createCompilerHost(options);
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors;
  const program = ts.createProgram(roots, options, host);
  const authored = program
    .getSourceFiles()
    .filter((file) => !file.isDeclarationFile && !isSdkFile(file.fileName) && !program.isSourceFileFromExternalLibrary(file));
  report(authored.flatMap((file) => program.getSyntacticDiagnostics(file)));
  report(authored.flatMap((file) => program.getSemanticDiagnostics(file)));
  return { program, authored };
}

function projectOptions(): TS.CompilerOptions {
  if (!existsSync("tsconfig.json")) return {};
  const path = resolve("tsconfig.json");
  const read = ts.readConfigFile(path, (name) => ts.sys.readFile(name));
  report(read.error ? [read.error] : []);
  return ts.parseJsonConfigFileContent(read.config, { ...ts.sys, readDirectory: () => [] }, resolve("."), {}, path).options;
}

function report(diagnostics: readonly TS.Diagnostic[]): void {
  if (diagnostics.length === 0) return;
  const host = { getCanonicalFileName: (name: string) => name, getCurrentDirectory: () => resolve("."), getNewLine: () => "\n" };
  throw new Mistake(ts.formatDiagnostics(diagnostics, host).trim());
}
