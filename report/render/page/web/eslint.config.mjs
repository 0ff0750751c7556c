// Run from the repository's root, so that it covers the tests' scripts too.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  { files: ["report/**"], languageOptions: { globals: { ...globals.browser, Dygraph: "readonly" } } },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
