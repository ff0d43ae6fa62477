// The SDK's messages, as plain ones. Files and reasoning are not judged, so they are left out.

import type { ExactMessage } from "../conversation.js";
import type { Message, ToolCall } from "./sdk.js";

type Part = Exclude<Message["content"], string>[number];
type Output = Extract<Part, { type: "tool-result" }>["output"];

export function textOf(parts: readonly Part[], joint: string): string {
  return parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join(joint);
}

export function plainCalls(calls: readonly Pick<ToolCall, "toolCallId" | "toolName" | "input">[]): ExactMessage {
  // A tool without parameters may be called with no text at all, which the SDK reads as `{}`.
  const inputOf = (input: string) => (input.trim() ? input.toWellFormed() : "{}");
  const plain = calls.map((it) => ({ id: it.toolCallId, name: it.toolName, input: inputOf(it.input) }));
  return { role: "assistant", text: "", calls: plain };
}

export function plainResult(toolCallId: string, output: unknown): ExactMessage {
  const text = typeof output === "string" ? output : JSON.stringify(output);
  return { role: "tool", text, answers: toolCallId };
}

/** The plain messages that one of a prompt's comes to. */
export function plainMessages({ role, content }: Message): ExactMessage[] {
  if (typeof content === "string") return [{ role, text: content }];
  if (role === "user") return [{ role, text: textOf(content, "\n") }];
  const messages: ExactMessage[] = [];
  let pending: Part[] = [];
  const flush = () => {
    const text = textOf(pending, "");
    const calls = pending.filter((part) => part.type === "tool-call");
    if (text) messages.push({ role, text });
    if (calls.length > 0) messages.push(plainCalls(calls.map((it) => ({ ...it, input: inputText(it.input) }))));
    pending = [];
  };
  for (const part of content) {
    if (part.type === "tool-result") {
      flush();
      messages.push(plainResult(part.toolCallId, valueOf(part.output)));
    } else {
      pending.push(part);
    }
  }
  flush();
  return messages;
}

function inputText(input: unknown): string {
  return typeof input === "string" ? input : JSON.stringify(input ?? {});
}

function valueOf(output: Output): unknown {
  if (output.type === "execution-denied") return output.reason ?? "";
  if (output.type !== "content") return output.value;
  return output.value.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
