import js from "@eslint/js";

// tsc knows the browser's globals and Node's, so it is the one to find an undefined name.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
