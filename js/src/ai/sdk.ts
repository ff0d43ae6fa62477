// The types of the AI SDK's provider layer, which `ai` does not export by name.

import type { LanguageModelMiddleware } from "ai";

type Hook<Name extends "wrapGenerate" | "wrapStream"> = NonNullable<LanguageModelMiddleware[Name]>;

export type Params = Parameters<Hook<"wrapGenerate">>[0]["params"];
export type Message = Params["prompt"][number];
export type Generated = Awaited<ReturnType<Hook<"wrapGenerate">>>;
export type Content = Generated["content"][number];
export type Streamed = Awaited<ReturnType<Hook<"wrapStream">>>;
export type StreamPart = Streamed["stream"] extends ReadableStream<infer Part> ? Part : never;
export type ToolCall = Extract<Content, { type: "tool-call" }>;
export type ToolResult = Extract<Content, { type: "tool-result" }>;
