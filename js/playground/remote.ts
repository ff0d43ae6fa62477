// The page's end of a worker. All compiling and judging is done there, so typing never waits.

import { showAlert } from "./alert.js";
import type { Answer, Services } from "./worker/index.js";

export class Remote {
  readonly #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #count = 0;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<Answer>) => {
      this.#waiting.get(data.id)?.(data);
      this.#waiting.delete(data.id);
    };
    this.#worker.onerror = () => {
      showAlert("A part of the playground could not be loaded. Reload the page.");
    };
  }

  call<Name extends keyof Services>(name: Name, ...values: Parameters<Services[Name]>) {
    const id = ++this.#count;
    return new Promise<Awaited<ReturnType<Services[Name]>>>((resolve, reject) => {
      this.#waiting.set(id, (answer) => {
        if ("error" in answer) reject(new Error(answer.error));
        else resolve(answer.value as Awaited<ReturnType<Services[Name]>>);
      });
      this.#worker.postMessage({ id, name, values });
    });
  }
}

/** Runs a task on each call, except that all the calls during one run come to one more. */
export function coalesced(task: () => Promise<void>): () => void {
  let [isRunning, isDue] = [false, false];
  const run = async () => {
    for (isRunning = true; isDue; ) {
      isDue = false;
      await task().catch(showAlert);
    }
    isRunning = false;
  };
  return () => {
    isDue = true;
    if (!isRunning) void run();
  };
}
