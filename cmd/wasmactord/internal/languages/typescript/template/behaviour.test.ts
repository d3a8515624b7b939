import { test } from "node:test";
import { given } from "wasmactor/test";
import behaviour from "./behaviour.ts";

test("adding replies with the total", (t) => {
  given(t, behaviour, ["added", { by: 2 }])
    .when("add", { by: 3 })
    .emitted(["added", { by: 3 }])
    .replied({ total: 5 });
});

test("the total never goes below zero", (t) => {
  given(t, behaviour, ["added", { by: 2 }])
    .when("add", { by: -3 })
    .rejected("below_zero");
});
