// Applies a policy to an answer as it is streamed.

import type { Exchange } from "./exchange.js";
import type { StreamPart, ToolCall } from "./sdk.js";

type Part<Type> = Extract<StreamPart, { type: Type }>;

/** The stream that may be shown. If it can't be judged, it ends with an `error` part. */
export function judgeStream(exchange: Exchange, source: ReadableStream<StreamPart>): ReadableStream<StreamPart> {
  const [reader, filter] = [source.getReader(), new Filter(exchange)];
  const stop = (reason?: unknown) => {
    exchange.close();
    return reader.cancel(reason);
  };
  return new ReadableStream({
    async pull(controller) {
      for (let parts: StreamPart[] = []; parts.length === 0; ) {
        const { done, value } = await reader.read().catch((error: unknown) => {
          exchange.close();
          throw error;
        });
        let isOver = done;
        try {
          if (done) await filter.end();
          else filter.take(value);
        } catch (error) {
          filter.fail(error);
          isOver = true;
        }
        parts = filter.ready.splice(0);
        for (const part of parts) controller.enqueue(part);
        if (isOver) {
          controller.close();
          return stop();
        }
      }
    },
    cancel: stop,
  });
}

/** The parts of a text that stands alone. */
export function textParts(text: string): StreamPart[] {
  const id = "hedgerow";
  return [
    { type: "text-start", id },
    { type: "text-delta", id, delta: text },
    { type: "text-end", id },
  ];
}

class Filter {
  /** What may leave. */
  readonly ready: StreamPart[] = [];

  readonly #exchange: Exchange;
  /** The latest block of text. It stays open, since text that is held may yet leave in it. */
  #block: Part<"text-end"> | undefined;
  #hasText = false;
  /** The calls that the SDK would run and their inputs, which wait for the guards. */
  readonly #held: (ToolCall | Part<`tool-input-${string}`>)[] = [];
  readonly #runByProvider = new Set<string>();
  #finish: Part<"finish"> | undefined;

  constructor(exchange: Exchange) {
    this.#exchange = exchange;
  }

  take(part: StreamPart): void {
    switch (part.type) {
      case "text-start":
        this.#closeBlock();
        this.#block = { type: "text-end", id: part.id };
        break;
      case "text-delta":
        this.#show(this.#exchange.write(part.delta));
        return;
      case "text-end":
        if (part.id === this.#block?.id) this.#block = part;
        return;
      case "tool-input-start":
      case "tool-input-delta":
      case "tool-input-end":
        if (part.type === "tool-input-start" && part.providerExecuted) this.#runByProvider.add(part.id);
        if (!this.#runByProvider.has(part.id)) return void this.#held.push(part);
        this.#endReply();
        break;
      case "tool-call":
      case "tool-result":
        if (part.type === "tool-call" && !part.providerExecuted) return void this.#held.push(part);
        this.#endReply();
        this.#exchange.hear(part);
        break;
      case "finish":
        this.#finish = part;
        return;
      // It has the text as it was written.
      case "raw":
        return;
      default:
    }
    this.ready.push(part);
  }

  async end(): Promise<void> {
    this.#endReply();
    const calls = this.#held.filter((part) => part.type === "tool-call");
    const { denied, reasons } = await this.#exchange.rule(calls);
    await this.#exchange.report();
    // An input that never became a call was not judged.
    const allowed = new Set(calls.map((call) => call.toolCallId));
    for (const call of denied) allowed.delete(call.toolCallId);
    if (reasons) this.ready.push(...textParts(this.#hasText ? `\n\n${reasons}` : reasons));
    for (const part of this.#held) {
      if (part.type === "tool-call" ? !denied.has(part) : allowed.has(part.id)) this.ready.push(part);
    }
    if (this.#finish) this.ready.push({ ...this.#finish, ...this.#exchange.finish(this.#finish) });
  }

  fail(error: unknown): void {
    this.#closeBlock();
    this.ready.push({ type: "error", error });
  }

  #endReply(): void {
    this.#show(this.#exchange.endReply());
    this.#closeBlock();
  }

  #show(delta: string): void {
    if (!delta) return;
    this.#hasText = true;
    if (this.#block) this.ready.push({ type: "text-delta", id: this.#block.id, delta });
    else this.ready.push(...textParts(delta));
  }

  #closeBlock(): void {
    if (!this.#block) return;
    // Its citations and metadata may quote what was written.
    this.ready.push(this.#exchange.isChanged ? { type: "text-end", id: this.#block.id } : this.#block);
    this.#block = undefined;
  }
}
