// The patterns start from the project's root, where tests/release/lint runs ESLint.
import { requireTool } from "./tools.js";

const globals = requireTool("globals");

export default [
  requireTool("@eslint/js").configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { curly: "error", eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["viewer/web/page/start.js"], languageOptions: { sourceType: "script" } },
  { files: ["tests/web/**"], languageOptions: { globals: globals.node } },
];
