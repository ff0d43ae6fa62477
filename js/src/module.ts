// The host of a Wasm module. Its other half is js/wasm/src/lib.rs.

import { read } from "#files";
import { type ErrorKind, InputError, PolicyError, causeOf } from "./errors.js";
import type { WasmSource } from "./settings.js";

interface Exports {
  memory: WebAssembly.Memory;
  start(): void;
  input(length: number): number;
  call(requestLength: number): number;
  output(): number;
  output_length(): number;
}

/** One key, which names what is asked, and its fields. */
export type Question = Record<string, object>;
export type Payload = string | Uint8Array;
export type Failure = typeof InputError | typeof PolicyError;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export class Module {
  readonly #exports: Exports;
  #stopped: Error | undefined;

  private constructor(exports: Exports) {
    this.#exports = exports;
    exports.start();
  }

  /** Gives the one running module, and starts another if there is none or it has stopped. */
  static shared(source: () => WasmSource): () => Promise<Module> {
    let latest: Promise<Module> | undefined;
    const start = () => Module.#start(source());
    return () => (latest = latest?.then((it) => (it.#stopped ? start() : it), start) ?? start());
  }

  static async #start(source: WasmSource): Promise<Module> {
    if (typeof source === "string" || source instanceof URL) {
      const place = source;
      source = await read(place).catch((error: unknown) => {
        const help = "if a bundler has moved it, name its place with `configure`";
        throw new PolicyError(`cannot read ${String(place)}: ${causeOf(error)}; ${help}`, "unreadable");
      });
    }
    const compiled = source instanceof WebAssembly.Module ? source : await WebAssembly.compile(source as BufferSource);
    const instance = await WebAssembly.instantiate(compiled);
    return new Module(instance.exports as unknown as Exports);
  }

  get isRunning(): boolean {
    return !this.#stopped;
  }

  /** The answer to a question. A refusal is thrown as a `Failure`. */
  ask(question: Question, payload: Payload = "", Failure: Failure = InputError): string {
    if (this.#stopped) throw this.#stopped;
    const request = encoder.encode(JSON.stringify(question));
    const bytes = typeof payload === "string" ? encoder.encode(payload) : payload;
    let isAnswered;
    try {
      const start = this.#exports.input(request.length + bytes.length);
      const input = this.#view(start, request.length + bytes.length);
      input.set(request);
      input.set(bytes, request.length);
      isAnswered = this.#exports.call(request.length);
    } catch (cause) {
      // A trap leaves the module's memory half changed, so nothing may be judged by it again.
      const why = this.#output() || causeOf(cause);
      throw (this.#stopped = new Error(`hedgerow has stopped (${why}); load the policy again`, { cause }));
    }
    if (isAnswered) return this.#output();
    const { kind, message } = JSON.parse(this.#output()) as { kind: ErrorKind; message: string };
    throw new Failure(message, kind);
  }

  #output(): string {
    return decoder.decode(this.#view(this.#exports.output(), this.#exports.output_length()));
  }

  /** Wasm's addresses are unsigned, but reach JavaScript signed. */
  #view(start: number, length: number): Uint8Array {
    return new Uint8Array(this.#exports.memory.buffer, start >>> 0, length >>> 0);
  }
}
