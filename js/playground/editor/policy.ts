// The policy's editor.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { bracketMatching, indentService } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import type * as lsp from "vscode-languageserver-types";
import { hideAlert, showAlert } from "../alert.js";
import { editor } from "./common.js";
import { completion } from "./completion.js";
import { hover } from "./documentation.js";
import { highlighting } from "./highlighting.js";
import { ask, changesOf, offsetOf } from "./server.js";

const LANGUAGE = { commentTokens: { line: "//" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } };

/** One step in after an opening bracket, and one out before a closing one. */
const indentation = indentService.of((context, offset) => {
  const [above, own] = [context.lineAt(offset, -1), context.textAfterPos(offset)];
  const steps = Number(/[[({]\s*$/.test(above.text)) - Number(/^\s*[\])}]/.test(own));
  return Math.max(0, context.lineIndent(offset, -1) + steps * context.unit);
});

export function policyEditor(parent: HTMLElement, onChange: () => void): EditorView {
  const run = (view: EditorView) => {
    format(view).catch(showAlert);
    return true;
  };
  const keys = keymap.of([{ key: "Shift-Alt-f", run }, ...closeBracketsKeymap, ...lintKeymap]);
  const typing = [EditorState.languageData.of(() => [LANGUAGE]), indentation, closeBrackets(), bracketMatching()];
  return editor(parent, "Policy", onChange, keys, typing, highlighting, completion, hover);
}

export async function format(view: EditorView): Promise<void> {
  const { doc } = view.state;
  const edits = await ask<lsp.TextEdit[]>(doc, "formatting", { options: { tabSize: 2, insertSpaces: true } });
  if (!edits) throw new Error("A policy with a syntax error can’t be formatted.");
  hideAlert();
  if (view.state.doc === doc) view.dispatch({ changes: changesOf(doc, edits) });
}

export function goTo(view: EditorView, position: lsp.Position): void {
  const anchor = offsetOf(view.state.doc, position);
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  view.focus();
}

/** Where each of the policy's own declarations starts, by its name. */
export async function declarations({ state: { doc } }: EditorView): Promise<Map<string, lsp.Position>> {
  const symbols = (await ask<lsp.SymbolInformation[]>(doc, "documentSymbol")) ?? [];
  return new Map(symbols.toReversed().map(({ name, location }) => [name, location.range.start]));
}
