import type { Handle } from "./handle.js";
import { decode, encode } from "./json.js";
import type { CallRecord, EndRecord, ItemRecord, PromptRecord, TurnRecord } from "./records.js";
import { type Signals, Stream } from "./stream.js";

/** @internal */
export interface ExactMessage {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  calls?: { id: string; name: string; input: string }[];
  answers?: string;
}

/** The state of one conversation. `Policy.conversation` and `Policy.resume` make one. */
export class Conversation {
  readonly #handle: Handle;

  /** The name that its records carry. */
  readonly id: string;
  /** The digest of the policy that it was saved under, if it was resumed under another. */
  readonly previousPack: string | null;

  /** @internal */
  constructor(handle: Handle, id: string, previousPack: string | null) {
    [this.#handle, this.id, this.previousPack] = [handle, id, previousPack];
  }

  /**
   * Takes the next message, in any JSON shape that the command reads. Returns its `prompt` or
   * `reply` record, if any, then each `call` and each `delta`.
   *
   * @throws InputError if the message can't be read or judged. Don't show such a reply.
   */
  push(message: object): TurnRecord[] {
    return decode(this.#ask("push", encode(message)));
  }

  /**
   * `push`, without the reader of logs, which takes some tagged text for thinking or for context.
   *
   * @internal
   */
  pushExact({ text, ...message }: ExactMessage): TurnRecord[] {
    return decode(this.#handle.module.ask({ push_exact: { conversation: this.#handle, id: this.id, message } }, text));
  }

  /** Starts the next reply, to be given a chunk at a time. */
  stream({ signals = {} }: { signals?: Signals } = {}): Stream {
    return new Stream(this.#handle, this.id, signals);
  }

  /**
   * Asks the guards about a call before it runs, and changes nothing. The call is
   * `{ name, arguments }`, or as OpenAI, Anthropic, LangChain or the AI SDK write one.
   */
  previewCall(call: object): CallRecord {
    return decode(this.#ask("preview_call", encode(call)))[0] as CallRecord;
  }

  /** `previewCall` for each call of an assistant's message. Each sees those before it. */
  previewCalls(message: object): CallRecord[] {
    return decode(this.#ask("preview_calls", encode(message)));
  }

  /** Asks the guards about a user's turn before the model sees it, and changes nothing. */
  previewPrompt(text: string): PromptRecord {
    if (typeof text !== "string") throw new TypeError("`previewPrompt` takes the text of a user's turn");
    return decode(this.#ask("preview_prompt", text))[0] as PromptRecord;
  }

  /** Memory as it now stands. */
  items(): ItemRecord[] {
    return this.end().filter((record) => record.type === "item");
  }

  /** The records that would close the conversation here: each `item`, then `end`. */
  end(): (ItemRecord | EndRecord)[] {
    return decode(this.#ask("end"));
  }

  /** Supplies a signal for every later message that does not have its own. */
  setSignal(name: string, value: unknown): void {
    this.#handle.module.ask({ set_signal: { conversation: this.#handle, name } }, encode(value));
  }

  /** The whole state as JSON, for `Policy.resume`. It holds the conversation's text. */
  save(): string {
    return this.#handle.module.ask({ save: { conversation: this.#handle } });
  }

  /** Frees its memory now, and not when it is collected. */
  close(): void {
    this.#handle.close();
  }

  #ask(what: string, payload?: string): string {
    return this.#handle.module.ask({ [what]: { conversation: this.#handle, id: this.id } }, payload);
  }
}
