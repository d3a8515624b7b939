/**
 * Tests one actor in Node, through the same encoding as in Wasm:
 *
 *     given(t, counter, ["added", { by: 2 }]).when("add", { by: 3 }).emitted(["added", { by: 3 }]).replied({ total: 5 });
 *
 * Unasked, a scenario also fails if a decider or query changes the state, if the state does not
 * survive a snapshot, or if a command is not accepted and the test does not say that it expects so.
 */
export { given, givenState, type Scenario } from "./scenario.ts";
export type { Message } from "./messages.ts";
export type { Test } from "./native.ts";
