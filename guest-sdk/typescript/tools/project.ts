// The project is the working folder.
import { existsSync, readFileSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";

/** Set by cli.js. */
declare const sdkFolder: string;

/** An error for the author, who needs no stack. */
export class Mistake extends Error {}

const slashed = (path: string) => path.split(sep).join("/");

/** The full path of one of the SDK's files, as the compiler spells it. */
export const sdkPath = (name: string): string => slashed(join(sdkFolder, name));

export const isSdkFile = (path: string): boolean =>
  ["src/", "engine/"].some((folder) => slashed(resolve(path)).startsWith(sdkPath(folder)));

/** A path as messages show it, the same wherever the project is. */
export const shortPath = (path: string): string => slashed(relative(".", path));

/** The file whose default export is the behaviour. */
export function entryFile(): string {
  const { main } = JSON.parse(readFileSync("package.json", "utf8").replace(/^\uFEFF/, "")) as { main?: string };
  const found = (main ? [main] : ["behaviour.ts", "behaviour.js"]).find((name) => existsSync(name));
  if (!found)
    throw new Mistake(`there is no ${main ?? "behaviour.ts"}; set "main" in package.json to the file that exports the behaviour`);
  return resolve(found);
}
