// Run from the checkout's root, as `lint` does.

import js from "@eslint/js";

export default [
  { ignores: ["**/node_modules"] },
  js.configs.recommended,
  // tsc knows the globals of the browser and of Node.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-eval": "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["crates/wholoads/assets/*.js"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|DOMParser)$/]",
          message: "Names from jars must stay text: build elements with h().",
        },
        {
          selector: "ImportDefaultSpecifier, ImportNamespaceSpecifier, ImportExpression",
          message: "The page joins the modules and drops their import lines, so import by name, on one line.",
        },
      ],
    },
  },
];
