// From a policy's source to its pack.

import { locate, read } from "#files";
import { PolicyError, causeOf } from "./errors.js";
import { Module } from "./module.js";
import { settings } from "./settings.js";

export const compiler = Module.shared(() => settings.compiler ?? new URL("./compiler.wasm", import.meta.url));

export async function compile(source: string): Promise<string> {
  return (await compiler()).ask({ compile: {} }, source, PolicyError);
}

/** The compiler can't wait for a file, so it says which it lacks and is asked again. */
export async function compileFile(place: string | URL, contents: Uint8Array<ArrayBuffer>): Promise<string> {
  const [module, { path, find }] = [await compiler(), locate(place)];
  const files = new Map<string, { span: [number, number] } | { error: string }>();
  const parts: Uint8Array<ArrayBuffer>[] = [];
  let length = 0;
  const add = (name: string, bytes: Uint8Array<ArrayBuffer>) => {
    files.set(name, { span: [length, (length += bytes.length)] });
    parts.push(bytes);
  };
  const fetchFile = async (name: string) => {
    try {
      add(name, await read(find(name)));
    } catch (error) {
      files.set(name, { error: causeOf(error) });
    }
  };
  add(path, contents);
  for (;;) {
    const question = { compile_file: { path, files: Object.fromEntries(files) } };
    const answer = module.ask(question, new Uint8Array(await new Blob(parts).arrayBuffer()), PolicyError);
    const { pack, wanted = [] } = JSON.parse(answer) as { pack?: string; wanted?: string[] };
    if (pack !== undefined) return pack;
    await Promise.all(wanted.map(fetchFile));
  }
}
