// Colours from the compiler's own tokens, so the page has no second grammar.

import { RangeSetBuilder, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { offsetOf, server } from "./server.js";

const recolour = StateEffect.define<DecorationSet>();

export const highlighting = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (colours, { changes, effects }) => effects.find((it) => it.is(recolour))?.value ?? colours.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export async function highlight(view: EditorView): Promise<void> {
  const { doc } = view.state;
  const { data, types } = await server.call("tokens", doc.toString());
  if (view.state.doc !== doc) return;
  const marks = types.map((type) => Decoration.mark({ class: `token-${type}`, inclusiveEnd: true }));
  const colours = new RangeSetBuilder<Decoration>();
  for (let at = 0, line = 0, character = 0; at < data.length; at += 5) {
    const [down = 0, across = 0, length = 0, type = 0] = data.slice(at, at + 4);
    [line, character] = [line + down, down > 0 ? across : character + across];
    const [from, mark] = [offsetOf(doc, { line, character }), marks[type]];
    if (mark) colours.add(from, from + length, mark);
  }
  view.dispatch({ effects: recolour.of(colours.finish()) });
}
