import type { LanguageModelMiddleware } from "ai";
import type { CallRecord, ConversationRecord, PromptRecord } from "../records.js";
import type { Signals } from "../stream.js";

/** What the model is about to be called with. */
export type CallOptions = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0]["params"];

export interface MiddlewareOptions {
  /** The policy's signals. A call's own `providerOptions.hedgerow.signals` win over these. */
  signals?: Signals | ((call: CallOptions) => Signals | PromiseLike<Signals>);
  /** How much of a streamed reply is held back: a `"sentence"`, which is the default, or `"all"`. */
  hold?: "sentence" | "all";
  /** Decides what a guard would `ask` about: true lets it through. Without this, `ask` denies. */
  onAsk?: (ruling: CallRecord | PromptRecord, input: string) => boolean | PromiseLike<boolean>;
  /** Gets the records of each call of the model: what is new in it, then each `item`, then `end`. */
  onRecords?: (records: ConversationRecord[], call: CallOptions) => unknown;
}
