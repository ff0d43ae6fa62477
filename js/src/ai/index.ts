import type { LanguageModelMiddleware } from "ai";
import type { Policy } from "../policy.js";
import { Exchange } from "./exchange.js";
import { judgeGenerated } from "./generate.js";
import type { MiddlewareOptions } from "./options.js";
import type { Generated, StreamPart } from "./sdk.js";
import { judgeStream, textParts } from "./stream.js";

export type { CallOptions, MiddlewareOptions } from "./options.js";

/** How an answer ends when the model was not called. */
const NOT_CALLED: Pick<Generated, "finishReason" | "usage"> = {
  finishReason: { unified: "content-filter", raw: undefined },
  usage: {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  },
};

/** Middleware for the AI SDK's `wrapLanguageModel`, which applies a policy to prompts, replies and calls. */
export function policyMiddleware(policy: Policy, options: MiddlewareOptions = {}): LanguageModelMiddleware {
  if (policy instanceof Promise) throw new TypeError("`policyMiddleware` takes a policy: `await` it first");
  return {
    // `ai` 6 asks for this, and 7 takes any.
    specificationVersion: "v3",

    async wrapGenerate({ params, model }) {
      const exchange = await Exchange.begin(policy, params, options);
      try {
        const result: Generated =
          exchange.denial === undefined
            ? await judgeGenerated(exchange, await model.doGenerate(exchange.params))
            : { ...NOT_CALLED, content: [{ type: "text", text: exchange.denial }], warnings: [] };
        await exchange.report();
        return result;
      } finally {
        exchange.close();
      }
    },

    async wrapStream({ params, model }) {
      const exchange = await Exchange.begin(policy, params, options);
      try {
        if (exchange.denial === undefined) {
          const result = await model.doStream(exchange.params);
          return { ...result, stream: judgeStream(exchange, result.stream) };
        }
        await exchange.report();
        exchange.close();
        const start: StreamPart = { type: "stream-start", warnings: [] };
        return { stream: streamOf([start, ...textParts(exchange.denial), { type: "finish", ...NOT_CALLED }]) };
      } catch (error) {
        exchange.close();
        throw error;
      }
    },
  };
}

function streamOf(parts: StreamPart[]): ReadableStream<StreamPart> {
  return new ReadableStream({
    start(controller) {
      for (const part of parts) controller.enqueue(part);
      controller.close();
    },
  });
}
