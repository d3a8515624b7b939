// The web's text codecs, for UTF-8 only.

const replacement = 0xfffd;

function bytesOf(character: string): number[] {
  let point = character.codePointAt(0) ?? 0;
  if (point >= 0xd800 && point <= 0xdfff) point = replacement;
  const tail = (shift: number) => 0x80 | ((point >> shift) & 0x3f);
  if (point < 0x80) return [point];
  if (point < 0x800) return [0xc0 | (point >> 6), tail(0)];
  if (point < 0x10000) return [0xe0 | (point >> 12), tail(6), tail(0)];
  return [0xf0 | (point >> 18), tail(12), tail(6), tail(0)];
}

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Uint8Array {
    const room = new Uint8Array(text.length * 3);
    return room.slice(0, this.encodeInto(text, room).written);
  }

  encodeInto(text: string, into: Uint8Array): { read: number; written: number } {
    let read = 0;
    let written = 0;
    for (const character of text) {
      const bytes = bytesOf(character);
      if (written + bytes.length > into.length) break;
      into.set(bytes, written);
      read += character.length;
      written += bytes.length;
    }
    return { read, written };
  }
}

export class TextDecoder {
  readonly encoding = "utf-8";
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  /** The start of a character that the last part of a stream cut off. */
  #unfinished: number[] = [];
  #begun = false;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    if (!/^utf-?8$/i.test(label)) throw new RangeError(`a behaviour's TextDecoder reads only utf-8, not ${label}`);
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(input: ArrayBuffer | ArrayBufferView = new ArrayBuffer(0), { stream = false } = {}): string {
    const view = ArrayBuffer.isView(input)
      ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
      : new Uint8Array(input);
    const bytes = [...this.#unfinished, ...view];
    this.#unfinished = [];
    const characters: string[] = [];
    for (let at = 0; at < bytes.length;) {
      const { point, end } = readPoint(bytes, at);
      if (point === "cut" && stream) this.#unfinished = bytes.slice(at);
      else if (typeof point === "number") characters.push(String.fromCodePoint(point));
      else if (this.fatal) throw new TypeError("the data is not valid UTF-8");
      else characters.push(String.fromCodePoint(replacement));
      at = end;
    }
    const skip = !this.#begun && !this.ignoreBOM && characters[0] === "\ufeff" ? 1 : 0;
    this.#begun = stream && (this.#begun || characters.length > 0);
    return characters.join("").slice(skip);
  }
}

function readPoint(bytes: number[], start: number): { point: number | "cut" | "invalid"; end: number } {
  const lead = bytes[start] ?? 0;
  let end = start + 1;
  if (lead < 0x80) return { point: lead, end };
  if (lead < 0xc2 || lead > 0xf4) return { point: "invalid", end };
  const tails = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  // The second byte's range rules out long forms, surrogates and what is past U+10FFFF.
  let low = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  let high = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  let point = lead & (0x3f >> tails);
  for (; end <= start + tails; end++, low = 0x80, high = 0xbf) {
    const byte = bytes[end];
    if (byte === undefined) return { point: "cut", end };
    if (byte < low || byte > high) return { point: "invalid", end };
    point = (point << 6) | (byte & 0x3f);
  }
  return { point, end };
}
