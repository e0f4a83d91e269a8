const { configs } = require("@eslint/js");

const HIDDEN_BY_FIELDS = "children|labels|nodeType|localName|id";
const CALLS = "matches|closest|getAttribute";
const message = "A form's field can hide this. Use dom/native.js.";

module.exports = [
  configs.recommended,
  {
    languageOptions: { sourceType: "commonjs" },
    rules: {
      "no-undef": "off",  // tsc knows the browser's globals
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "max-len": ["error", { code: 120, ignoreRegExpLiterals: true }],
      "prefer-const": ["error", { destructuring: "all" }],
      eqeqeq: ["error", "smart"],
    },
  },
  {
    ignores: ["**/dom/native.js", "**/main_world/*"],
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: `MemberExpression[computed=false][property.name=/^(${HIDDEN_BY_FIELDS})$/]`, message },
        { selector: `CallExpression[callee.property.name=/^(${CALLS})$/]`, message },
      ],
    },
  },
  {
    files: ["**/main_world/*.js"],
    rules: { "no-restricted-globals": ["error", { name: "require", message: "These are sent on their own." }] },
  },
];
