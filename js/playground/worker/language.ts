// The language server's answers. Each question brings the text that it is about.

import type * as lsp from "vscode-languageserver-types";
import { compiler } from "../../src/compiler.js";
import type { Module } from "../../src/module.js";
import { programOf } from "./program.js";

export interface TestResult {
  name: string;
  range: lsp.Range;
  failures: string[];
  needs_model: boolean;
}

export interface Checked {
  diagnostics: lsp.Diagnostic[];
  fixes: lsp.CodeAction[];
  tests: TestResult[];
  /** Null if there are errors. */
  pack: string | null;
  hasConcepts: boolean;
}

const texts = new WeakMap<Module, string>();

async function editing(text: string): Promise<Module> {
  const module = await compiler();
  if (texts.get(module) !== text) module.ask({ set_text: {} }, text);
  texts.set(module, text);
  return module;
}

function request(module: Module, method: string, params: object): unknown {
  return JSON.parse(module.ask({ ask: { method: `textDocument/${method}`, params } }));
}

export async function ask(text: string, method: string, params: object): Promise<unknown> {
  return request(await editing(text), method, params);
}

export async function check(text: string): Promise<Checked> {
  const module = await editing(text);
  const checked = JSON.parse(module.ask({ check: {} })) as Omit<Checked, "fixes" | "hasConcepts">;
  const range = { start: { line: 0, character: 0 }, end: { line: text.length, character: text.length } };
  const fixes = request(module, "codeAction", { range, context: { diagnostics: [] } }) as lsp.CodeAction[];
  return { ...checked, fixes, hasConcepts: checked.pack !== null && "concepts" in programOf(checked.pack) };
}

export async function tokens(text: string): Promise<{ data: number[]; types: string[] }> {
  const module = await editing(text);
  const { tokenTypes } = JSON.parse(module.ask({ legend: {} })) as lsp.SemanticTokensLegend;
  return { data: (request(module, "semanticTokens/full", {}) as lsp.SemanticTokens).data, types: tokenTypes };
}
