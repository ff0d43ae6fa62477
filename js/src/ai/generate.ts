// Applies a policy to an answer that comes whole.

import type { Exchange } from "./exchange.js";
import type { Content, Generated } from "./sdk.js";

export async function judgeGenerated(exchange: Exchange, result: Generated): Promise<Generated> {
  const content: Content[] = [];
  let pending: Content[] = [];
  const endReply = () => {
    const written = pending.map((part) => (part.type === "text" ? part.text : "")).join("");
    exchange.hold(written);
    const shown = exchange.endReply();
    content.push(...(shown === written ? pending : reworded(pending, shown)));
    pending = [];
  };
  for (const part of result.content) {
    if (part.type === "tool-result" || (part.type === "tool-call" && part.providerExecuted)) {
      endReply();
      exchange.hear(part);
    }
    pending.push(part);
  }
  endReply();

  const calls = content.filter((part) => part.type === "tool-call").filter((call) => !call.providerExecuted);
  const { denied, reasons } = await exchange.rule(calls);
  const kept = content.filter((part) => part.type !== "tool-call" || !denied.has(part));
  if (reasons) kept.push({ type: "text", text: kept.some(({ type }) => type === "text") ? `\n\n${reasons}` : reasons });
  if (!exchange.isChanged) return result;
  // These have the answer as it was written.
  const response = result.response && { ...result.response, body: undefined };
  return { ...result, ...exchange.finish(result), content: kept, response, structuredOutputText: undefined };
}

/** The parts with one text, where the first was, in place of all. */
function reworded(parts: Content[], text: string): Content[] {
  const first = parts.findIndex(({ type }) => type === "text");
  return parts.flatMap((part, index): Content[] => {
    if (part.type !== "text") return [part];
    return index === first && text ? [{ type: "text", text }] : [];
  });
}
