// The standard library's packs. They are outside the interpreter, and loaded only if one is named.

import { PolicyError } from "./errors.js";

export async function standardPack(name: string): Promise<string> {
  const { index, lines } = await import("./packs.js");
  const runs = index[name];
  if (!runs && /^std\.meaning\b/.test(name)) {
    const help = "run it with `hedgerow serve`, or use one that goes by words, such as `std.general`";
    throw new PolicyError(`\`${name}\` has concepts, but their model does not run in JavaScript; ${help}`, "no_model");
  }
  if (!runs) {
    throw new PolicyError(`there is no built-in pack \`${name}\`; there are ${Object.keys(index).join(", ")}`, "not_found");
  }
  return runs.flatMap(([first, end]) => lines.slice(first, end)).join("");
}
