import type { Address } from "../address.ts";
import type { Context } from "../context.ts";
import type { ContextFields, Runtime } from "./abi.ts";

/** Few handlers look at their context, so it is read on demand. */
export class LazyContext implements Context {
  #fields: ContextFields | undefined;
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Moves on to the next operation. */
  reset(): this {
    this.#fields = undefined;
    return this;
  }

  get fields(): ContextFields {
    return (this.#fields ??= this.#runtime.context());
  }

  get self(): Address {
    return `${this.fields[0]}/${this.fields[1]}`;
  }

  get seq(): number {
    return this.fields[2];
  }

  get messageId(): string {
    return this.fields[3];
  }

  get sender(): Address | undefined {
    return this.fields[4] ? `${this.fields[4]}/${this.fields[5]}` : undefined;
  }

  get parent(): Address | undefined {
    return this.fields[6] ? `${this.fields[6]}/${this.fields[7]}` : undefined;
  }

  get waiting(): boolean {
    return this.fields[8] !== 0;
  }

  get attempt(): number {
    return this.fields[9];
  }
}
