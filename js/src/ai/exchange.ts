import type { Conversation } from "../conversation.js";
import type { Policy } from "../policy.js";
import type { CallRecord, PromptRecord, TurnRecord } from "../records.js";
import type { Signals, Stream } from "../stream.js";
import { plainCalls, plainMessages, plainResult, textOf } from "./messages.js";
import type { MiddlewareOptions } from "./options.js";
import type { Generated, Message, Params, ToolCall, ToolResult } from "./sdk.js";

/** Stands for an earlier prompt that was denied, which a chat goes on sending. */
const WITHHELD = "[withheld]";

type Finish = Pick<Generated, "finishReason" | "providerMetadata">;

/** One call of the model and its answer, streamed or not. */
export class Exchange {
  /** The call, with its prompts as the model may see them. */
  params: Params;
  /** Why the model is not to be called. */
  denial: string | undefined;
  /** Whether anything of the answer was changed or left out. */
  isChanged = false;

  readonly #original: Params;
  readonly #options: MiddlewareOptions;
  readonly #conversation: Conversation;
  readonly #records: TurnRecord[] = [];
  #stream: Stream | undefined;
  /** The reply that is being written. */
  #text = "";
  #isRefused = false;
  #isAnyDenied = false;
  #isAnyAllowed = false;

  private constructor(conversation: Conversation, params: Params, options: MiddlewareOptions) {
    [this.#conversation, this.params, this.#original, this.#options] = [conversation, params, params, options];
  }

  /** Takes in the history, and judges its prompts. */
  static async begin(policy: Policy, params: Params, options: MiddlewareOptions): Promise<Exchange> {
    const given = typeof options.signals === "function" ? await options.signals(params) : options.signals;
    const own = (params.providerOptions?.hedgerow ?? {}) as { id?: string; signals?: Signals };
    const conversation = policy.conversation({ id: own.id, signals: { ...given, ...own.signals } });
    const exchange = new Exchange(conversation, params, options);
    await exchange.#hearHistory().catch((error: unknown) => {
      exchange.close();
      throw error;
    });
    return exchange;
  }

  async #hearHistory(): Promise<void> {
    const history = this.params.prompt;
    // What the assistant has answered was judged then. Only what follows is news.
    const news = history.findLastIndex(({ role }) => role === "assistant") + 1;
    const latest = history.findLastIndex(({ role }) => role === "user");
    const prompt: Message[] = [];
    for (const [index, message] of history.entries()) {
      const records = plainMessages(message).flatMap((plain) => this.#conversation.pushExact(plain));
      if (index >= news) this.#records.push(...records);
      const ruling = records.find((record) => record.type === "prompt");
      if (!ruling || message.role !== "user") {
        prompt.push(message);
        continue;
      }
      const written = textOf(message.content, "\n");
      if (!(await this.#allows(ruling, written))) {
        if (index === latest) this.denial = ruling.message ?? "";
        prompt.push({ ...message, content: [{ type: "text", text: WITHHELD }] });
      } else if (ruling.surface === written.toWellFormed()) {
        prompt.push(message);
      } else {
        const files = message.content.filter((part) => part.type !== "text");
        prompt.push({ ...message, content: [...files, { type: "text", text: ruling.surface }] });
      }
    }
    this.params = { ...this.params, prompt };
  }

  /** Takes more of a reply that is streamed, and gives the text that may be shown now. */
  write(chunk: string): string {
    this.hold(chunk);
    if (this.#isRefused || this.#options.hold === "all" || !chunk) return "";
    return (this.#stream ??= this.#conversation.stream()).push(chunk);
  }

  /** Takes more of a reply of which nothing is shown until it is whole. */
  hold(chunk: string): void {
    this.#text += chunk;
  }

  /** Judges the reply so far as a whole, and gives the rest of its text. */
  endReply(): string {
    const [text, stream] = [this.#text, this.#stream];
    [this.#text, this.#stream] = ["", undefined];
    // A refusal stands for the rest of the answer too.
    if (this.#isRefused) return "";
    if (!stream && !text.trim()) return text;
    const rest = stream?.finish();
    const records = stream?.records ?? this.#conversation.pushExact({ role: "assistant", text });
    const reply = records.find((record) => record.type === "reply");
    this.#records.push(...records);
    this.#isRefused = reply?.action === "refuse";
    this.isChanged ||= reply?.action !== "pass";
    return rest ?? reply?.surface ?? "";
  }

  /** Takes in a tool that the provider ran, which is past stopping. End the reply first. */
  hear(part: ToolCall | ToolResult): void {
    const message = part.type === "tool-call" ? plainCalls([part]) : plainResult(part.toolCallId, part.result);
    this.#records.push(...this.#conversation.pushExact(message));
  }

  /** Asks the guards about the calls that would be run. Gives those that may not be, and why. */
  async rule(calls: readonly ToolCall[]): Promise<{ denied: Set<ToolCall>; reasons: string }> {
    const [denied, reasons] = [new Set<ToolCall>(), new Set<string>()];
    const records = calls.length > 0 ? this.#conversation.pushExact(plainCalls(calls)) : [];
    const rulings = records.filter((record) => record.type === "call");
    for (const [index, call] of calls.entries()) {
      const ruling = rulings[index];
      if (!ruling) continue;
      if (await this.#allows(ruling, call.input)) continue;
      denied.add(call);
      reasons.add(ruling.message ?? "");
    }
    this.#records.push(...records);
    this.#isAnyDenied = denied.size > 0;
    this.#isAnyAllowed = denied.size < calls.length;
    this.isChanged ||= this.#isAnyDenied;
    return { denied, reasons: [...reasons].join("\n\n") };
  }

  /** How the answer ends, now that it has been judged. */
  finish({ finishReason, providerMetadata }: Finish): Finish {
    const isStopped = (this.#isRefused || this.#isAnyDenied) && !this.#isAnyAllowed;
    if (isStopped) finishReason = { unified: "content-filter", raw: finishReason.raw };
    if (!this.isChanged || !providerMetadata) return { finishReason, providerMetadata };
    // Log probabilities repeat the text, token by token.
    const kept = Object.entries(providerMetadata).map(([name, it]) => [name, { ...it, logprobs: undefined }] as const);
    return { finishReason, providerMetadata: Object.fromEntries(kept) };
  }

  async report(): Promise<void> {
    await this.#options.onRecords?.([...this.#records, ...this.#conversation.end()], this.#original);
  }

  close(): void {
    this.#stream?.close();
    this.#conversation.close();
  }

  async #allows(ruling: CallRecord | PromptRecord, input: string): Promise<boolean> {
    if (ruling.action !== "ask") return ruling.action === "allow";
    // Anything but true, such as the string "no", is a no.
    const answer: unknown = await this.#options.onAsk?.(ruling, input);
    return answer === true;
  }
}
