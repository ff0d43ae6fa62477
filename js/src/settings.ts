/** A Wasm module, its bytes, or where they are. */
export type WasmSource = object | string;

export interface Settings {
  /** `hedgerow/interpreter.wasm`, as a URL, a path, bytes or a `WebAssembly.Module`. */
  interpreter: WasmSource;
  /** `hedgerow/compiler.wasm`, likewise. Only a `.policy` needs it. */
  compiler: WasmSource;
  /** Hears of text that was not understood, and so not judged. The default is `console.warn`. */
  onWarning: (message: string) => void;
}

export const settings: Partial<Settings> = {};

/** Changes the settings that it is given. Name the modules before the first policy is loaded. */
export function configure(changes: Partial<Settings>): void {
  Object.assign(settings, changes);
}

export function warn(message: string): void {
  if (settings.onWarning) settings.onWarning(message);
  else console.warn(`hedgerow: ${message}`);
}
