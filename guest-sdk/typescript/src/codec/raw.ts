/** Any JSON value, kept as its text: it comes back unchanged but for white space. */
export class RawJson {
  declare readonly text: string;
  /** Keeps other objects that have a `text` from passing for one. */
  declare private readonly nominal: never;

  /** @internal The text must be valid. */
  constructor(text: string) {
    this.text = text;
  }

  toString(): string {
    return this.text;
  }
}

/** Makes a value of JSON text, which must be valid. */
export function raw(text: string): RawJson {
  JSON.parse(text);
  // In valid JSON a line break is never inside a string.
  return new RawJson(text.trim().replace(/[\r\n]\s*/g, ""));
}
