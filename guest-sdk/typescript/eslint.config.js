import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ["**/*.ts"],
    ignores: ["**/*.d.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: "tsconfig.json", tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
      ],
      // A frame's kind is a plain number, from one of several enums.
      "@typescript-eslint/no-unsafe-enum-comparison": "off",
    },
  },
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_" }] } },
  // The codec unwinds with values that have no stack, which would be dear.
  { files: ["**/src/codec/*.ts"], rules: { "@typescript-eslint/only-throw-error": "off" } },
);
