/** Where the bundle's code came from. The build writes it. */
export interface Places {
  /** Empty for the SDK's own. */
  files: string[];
  /** For each line of the bundle: a column, a file and a line in that, for each stretch. */
  lines: string;
}

declare const wasmactorPlaces: Places;

/** Keeps the frames of a QuickJS stack that are not the SDK's, and gives them their places in the source. */
export function trace(stack: string): string[] {
  const lines = wasmactorPlaces.lines.split(";");
  return stack.split("\n").flatMap((frame) => {
    const [, name, line, column] = /^\s*at (?:(.*) \()?bundle:(\d+):(\d+)/.exec(frame) ?? [];
    const stretches = lines[Number(line) - 1]?.split(",").map(Number) ?? [];
    let at = 0;
    while ((stretches[at + 3] ?? Infinity) < Number(column)) at += 3;
    const file = wasmactorPlaces.files[stretches[at + 1] ?? -1];
    return file ? [`${name ?? "<anonymous>"} (${file}:${stretches[at + 2] ?? 0})`] : [];
  });
}
