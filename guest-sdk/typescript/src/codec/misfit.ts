/** A value that does not fit, and where it is. It is no Error, because unions throw many and a stack is dear. */
export class Misfit {
  private path = "";

  constructor(private readonly problem: string) {}

  /** Extends the path as a failure unwinds, so that success pays nothing for it. */
  static within(thrown: unknown, step: string | number): unknown {
    if (thrown instanceof Misfit && thrown.path.length < maxPath) {
      const rest = thrown.path === "" || thrown.path.startsWith("[") ? thrown.path : `.${thrown.path}`;
      thrown.path = (typeof step === "number" ? `[${step}]` : step) + rest;
    }
    return thrown;
  }

  /** Makes an Error of a misfit, whose stack shows the caller. */
  static blame(thrown: unknown, what: string): unknown {
    return thrown instanceof Misfit ? new TypeError(`cannot encode ${what}: ${thrown.toString()}`) : thrown;
  }

  toString(): string {
    return this.path ? `field "${this.path}": ${this.problem}` : this.problem;
  }
}

/** Keeps the message about a cyclic value readable. */
const maxPath = 200;

export const want = (what: string): Misfit => new Misfit(`want ${what}`);
