// The conversation's editor.

import { Decoration, type EditorView, MatchDecorator, ViewPlugin, type ViewUpdate, placeholder } from "@codemirror/view";
import { editor } from "./common.js";

const speakers = new MatchDecorator({
  regexp: /^(?:user|assistant|system|tool):|(?<="role": ?)"\w+"/gi,
  decoration: Decoration.mark({ class: "speaker-name" }),
});

const highlighting = ViewPlugin.define(
  (view) => ({
    decorations: speakers.createDeco(view),
    update(update: ViewUpdate) {
      this.decorations = speakers.updateDeco(update, this.decorations);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);

export function logEditor(parent: HTMLElement, onChange: () => void): EditorView {
  return editor(parent, "Conversation", onChange, highlighting, placeholder("User: …\nAssistant: …"));
}
