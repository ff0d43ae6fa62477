import { Handle } from "./handle.js";
import { decode, encode } from "./json.js";
import type { TurnRecord } from "./records.js";

/** The values of a policy's signals, by name. */
export type Signals = Readonly<Record<string, unknown>>;

/** A reply that is being written. `Conversation.stream` makes one. */
export class Stream {
  /** The reply's records, once it has finished. Their `surface` is all the text that it gave. */
  records: TurnRecord[] = [];

  readonly #stream: Handle;
  readonly #conversation: Handle;
  readonly #id: string;
  /** The first half of a surrogate pair, if the latest chunk ended inside one. */
  #half = "";

  /** @internal */
  constructor(conversation: Handle, id: string, signals: Signals) {
    [this.#stream, this.#conversation, this.#id] = [new Handle(conversation.module), conversation, id];
    conversation.module.ask({ stream: { conversation, new: this.#stream } }, encode(signals));
  }

  /** Takes the next chunk, and returns the text that may be shown now, which is often none. */
  push(chunk: string): string {
    if (typeof chunk !== "string") throw new TypeError("a chunk is a string; decode bytes with `TextDecoderStream`");
    const text = this.#half + chunk;
    const whole = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.length - 1 : text.length;
    this.#half = text.slice(whole);
    return this.#add(text.slice(0, whole));
  }

  /**
   * Takes in the whole reply, fills `records`, and returns the rest of the text to show.
   *
   * @throws InputError if the reply can't be judged. Show no more of it.
   */
  finish(): string {
    try {
      const shown = this.#half && this.#add(this.#half);
      const question = { finish: { conversation: this.#conversation, stream: this.#stream, id: this.#id } };
      const lines = this.#stream.module.ask(question);
      const end = lines.indexOf("\n");
      this.records = decode(lines.slice(end + 1));
      return shown + (JSON.parse(lines.slice(0, end)) as string);
    } finally {
      this.close();
    }
  }

  /** Abandons the reply, and leaves the conversation as it was. */
  close(): void {
    this.#stream.close();
  }

  #add(text: string): string {
    return this.#stream.module.ask({ chunk: { conversation: this.#conversation, stream: this.#stream } }, text);
  }
}
