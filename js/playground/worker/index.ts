// A worker. It loads a Wasm module only when it is first asked for what that module does.

import { causeOf } from "../../src/errors.js";
import { conversationAt, judge } from "./judging.js";
import { ask, check, tokens } from "./language.js";

const services = { ask, check, tokens, judge, conversationAt };

export type Services = typeof services;
export type Answer = { id: number; value: unknown } | { id: number; error: string };

onmessage = async ({ data }: MessageEvent<{ id: number; name: keyof Services; values: unknown[] }>) => {
  const service = services[data.name] as (...values: unknown[]) => unknown;
  try {
    postMessage({ id: data.id, value: await service(...data.values) } satisfies Answer);
  } catch (error) {
    postMessage({ id: data.id, error: causeOf(error) } satisfies Answer);
  }
};
