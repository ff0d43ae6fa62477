import { Module } from "./module.js";
import { settings } from "./settings.js";

export const interpreter = Module.shared(() => settings.interpreter ?? new URL("./interpreter.wasm", import.meta.url));

const unreachable = new FinalizationRegistry<[Module, number]>((kept) => {
  free(...kept);
});
let count = 0;

function free(module: Module, handle: number): void {
  if (module.isRunning) module.ask({ free: { handle } });
}

/** Names something that the interpreter keeps, until this is closed or collected. */
export class Handle {
  readonly #number = ++count;

  constructor(readonly module: Module) {
    unreachable.register(this, [module, this.#number], this);
  }

  close(): void {
    if (unreachable.unregister(this)) free(this.module, this.#number);
  }

  toJSON(): number {
    return this.#number;
  }
}
