import { type Completion, type CompletionContext, autocompletion, insertCompletionText, snippet } from "@codemirror/autocomplete";
import type { Text } from "@codemirror/state";
import type * as lsp from "vscode-languageserver-types";
import { documentation } from "./documentation.js";
import { ask, changesOf, positionOf, spanOf } from "./server.js";

const SNIPPET = 2;

export const completion = autocompletion({ override: [complete], icons: false });

async function complete(context: CompletionContext) {
  if (!context.explicit && !context.matchBefore(/[\w.]/)) return null;
  const { doc } = context.state;
  const items = await ask<lsp.CompletionItem[]>(doc, "completion", { position: positionOf(doc, context.pos) });
  const edit = items?.[0]?.textEdit as lsp.TextEdit | undefined;
  if (!items || !edit) return null;
  return { from: spanOf(doc, edit.range).from, options: items.map((it) => optionOf(doc, it)), validFor: /^\w*$/ };
}

function optionOf(doc: Text, item: lsp.CompletionItem): Completion {
  const { label, detail, sortText, textEdit, additionalTextEdits = [] } = item;
  const text = textEdit?.newText ?? label;
  const insert: Completion["apply"] = (view, _, from, to) => {
    view.dispatch(insertCompletionText(view.state, text, from, to), { changes: changesOf(doc, additionalTextEdits) });
  };
  return {
    label,
    detail,
    sortText,
    info: item.documentation ? () => documentation(item.documentation as lsp.MarkupContent) : undefined,
    apply: item.insertTextFormat === SNIPPET ? snippet(templateOf(text)) : insert,
  };
}

/** CodeMirror's snippets have braces around every field, and no choices. */
function templateOf(text: string): string {
  return text.replace(/\$(\d+)/g, "${$1}").replace(/\$\{(\d+)\|(\w+)[^}]*\}/g, "${$1:$2}");
}
