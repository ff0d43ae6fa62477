// The compiler's diagnostics, each with its quick fixes.

import { setDiagnostics } from "@codemirror/lint";
import type { EditorView } from "@codemirror/view";
import type * as lsp from "vscode-languageserver-types";
import type { Checked } from "../worker/language.js";
import { changesOf, spanOf } from "./server.js";

const ERROR = 1;

export interface Problem {
  range: lsp.Range;
  severity: "error" | "warning";
  code: string;
  message: string;
  actions: { name: string; apply: () => void }[];
}

/** Underlines what was found in the text that the view has now. */
export function markProblems(view: EditorView, { diagnostics, fixes }: Checked): Problem[] {
  const { doc } = view.state;
  const keyOf = (it?: lsp.Diagnostic) => JSON.stringify([it?.range, it?.code]);
  const fixesOf = Map.groupBy(fixes, (fix) => keyOf(fix.diagnostics?.[0]));
  const actionOf = ({ title, edit }: lsp.CodeAction) => ({
    name: title,
    apply() {
      // Otherwise its places are out of date, and a new list is on its way.
      if (view.state.doc === doc) view.dispatch({ changes: changesOf(doc, Object.values(edit?.changes ?? {}).flat()) });
      view.focus();
    },
  });
  const problems = diagnostics.map(
    (it): Problem => ({
      range: it.range,
      severity: it.severity === ERROR ? "error" : "warning",
      code: String(it.code),
      message: it.message as string,
      actions: (fixesOf.get(keyOf(it)) ?? []).map(actionOf),
    }),
  );
  view.dispatch(setDiagnostics(view.state, problems.map((it) => ({ ...it, ...spanOf(doc, it.range) }))));
  return problems;
}
