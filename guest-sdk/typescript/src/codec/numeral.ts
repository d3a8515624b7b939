import { RawJson } from "./raw.ts";

/** Past this, making a bigint costs more than it is worth. */
const maxDigits = 1000;

/** A JSON number that `JSON.parse` might round. */
export class Numeral {
  constructor(readonly text: string) {}

  /** Its value, if that is whole and of a sane size. */
  toBigInt(): bigint | undefined {
    const { digits, exponent } = decimal(this.text);
    return exponent >= 0 && digits.length + exponent <= maxDigits ? BigInt(digits + "0".repeat(exponent)) : undefined;
  }

  /** The number that prints as the same value, if there is one. */
  toNumber(): number | undefined {
    const number = Number(this.text);
    if (!Number.isFinite(number)) return undefined;
    const given = decimal(this.text);
    const printed = decimal(String(number));
    return given.digits === printed.digits && given.exponent === printed.exponent ? number : undefined;
  }

  /** Whether it is written with no fraction and no exponent. */
  get plain(): boolean {
    return !/[.eE]/.test(this.text);
  }

  /** What it is where no type says: never rounded. */
  untyped(): number | bigint | RawJson {
    if (this.plain && !Number.isSafeInteger(Number(this.text))) return this.toBigInt() ?? new RawJson(this.text);
    return this.toNumber() ?? new RawJson(this.text);
  }
}

/** The one way to write a value as digits, signed and with no zero at either end, times a power of ten. */
function decimal(text: string): { digits: string; exponent: number } {
  const [mantissa = "", power = "0"] = text.split(/[eE]/);
  const [whole = "", fraction = ""] = mantissa.split(".");
  const padded = (whole + fraction).replace(/^-?0*/, "");
  let end = padded.length;
  while (padded[end - 1] === "0") end--;
  if (end === 0) return { digits: "0", exponent: 0 };
  const sign = text.startsWith("-") ? "-" : "";
  return { digits: sign + padded.slice(0, end), exponent: Number(power) - fraction.length + padded.length - end };
}
