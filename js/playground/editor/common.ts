// What the two editors share.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";

/** Tab is left alone, so that it moves the focus as anywhere else. */
export function editor(parent: HTMLElement, label: string, onChange: () => void, ...more: Extension[]): EditorView {
  const extensions = [
    more,
    history(),
    lineNumbers(),
    highlightActiveLine(),
    highlightSpecialChars(),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    EditorView.updateListener.of(({ docChanged }) => {
      if (docChanged) onChange();
    }),
  ];
  return new EditorView({ parent, extensions });
}

/** Replaces the whole text, as one step that can be undone. */
export function setText(view: EditorView, insert: string): void {
  view.dispatch({
    changes: { from: 0, to: view.state.doc.length, insert },
    selection: { anchor: 0 },
    scrollIntoView: true,
    annotations: isolateHistory.of("full"),
  });
}
