// Files, under Node: a string is a path.

import { readFile } from "node:fs/promises";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";

export async function read(place: string | URL): Promise<Uint8Array<ArrayBuffer>> {
  return readFile(place);
}

/** The path by which the compiler knows a policy, and where each path that it asks for is. */
export function locate(place: string | URL): { path: string; find: (path: string) => string | URL } {
  const path = typeof place === "string" ? place : fileURLToPath(place);
  return { path: path.replaceAll(sep, "/"), find: (wanted) => wanted };
}
