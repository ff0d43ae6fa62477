// The language server, and its positions as CodeMirror's. Both count in UTF-16.

import type { Text } from "@codemirror/state";
import type * as lsp from "vscode-languageserver-types";
import { Remote } from "../remote.js";

export const server = new Remote();

export function ask<Result>(doc: Text, method: string, params: object = {}): Promise<Result | null> {
  return server.call("ask", doc.toString(), method, params) as Promise<Result | null>;
}

export function positionOf(doc: Text, offset: number): lsp.Position {
  const line = doc.lineAt(offset);
  return { line: line.number - 1, character: offset - line.from };
}

export function offsetOf(doc: Text, { line, character }: lsp.Position): number {
  if (line >= doc.lines) return doc.length;
  const { from, to } = doc.line(line + 1);
  return Math.min(from + character, to);
}

export function spanOf(doc: Text, { start, end }: lsp.Range): { from: number; to: number } {
  return { from: offsetOf(doc, start), to: offsetOf(doc, end) };
}

export function changesOf(doc: Text, edits: lsp.TextEdit[]) {
  return edits.map(({ range, newText }) => ({ ...spanOf(doc, range), insert: newText }));
}
