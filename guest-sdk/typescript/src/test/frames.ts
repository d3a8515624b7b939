// The ABI's bytes, for a world. In Wasm, engine/glue.wat does this.
import type { ContextFields, Frame, Op } from "../guest/abi.ts";

export interface Operation {
  kind: Op;
  handle: number;
  time: number;
  seed: bigint;
  name: string;
  data: string;
  context: ContextFields;
}

/** What is past the end reads as zero. */
function reader(bytes: Buffer) {
  let at = 0;
  const take = (size: number) => Buffer.concat([bytes.subarray(at, (at += size))], size);
  const u32 = () => take(4).readUInt32LE();
  const sized = () => take(u32());
  return { u8: () => take(1).readUInt8(), u32, u64: () => take(8).readBigUInt64LE(), sized, text: () => sized().toString() };
}

export function readOperation(bytes: Buffer): Operation {
  const frame = reader(bytes);
  const kind: Op = frame.u8();
  const { u32, u64, text, sized } = reader(frame.sized());
  return {
    kind,
    handle: u32(),
    time: Number(BigInt.asIntN(64, u64())),
    seed: u64(),
    name: text(),
    data: text(),
    context: readContext(sized()),
  };
}

function readContext(bytes: Buffer): ContextFields {
  const { u8, u32, u64, text } = reader(bytes);
  return [text(), text(), Number(u64()), text(), text(), text(), text(), text(), u8(), u32(), u8(), text(), text(), text()];
}

export function writeFrame([kind, ...fields]: Frame): Buffer {
  return Buffer.concat([Buffer.of(kind), sized(Buffer.concat(fields.map(writeField)))]);
}

function writeField(field: Frame[number]): Buffer {
  if (typeof field === "string") return sized(Buffer.from(field));
  if (typeof field === "number") return Buffer.of(field);
  if (typeof field !== "bigint") return Buffer.concat([u32(field.length), ...field.map(writeFrame)]);
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64LE(field);
  return bytes;
}

function u32(n: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(n);
  return bytes;
}

const sized = (content: Buffer) => Buffer.concat([u32(content.length), content]);
