// What the server says of a name: on hover, and beside a completion.

import { hoverTooltip } from "@codemirror/view";
import type * as lsp from "vscode-languageserver-types";
import { element, withCode } from "../dom.js";
import { ask, positionOf, spanOf } from "./server.js";

/** Shows the code in Markdown as code. All else is text, since a policy's author wrote some of it. */
export function documentation({ value }: lsp.MarkupContent): HTMLElement {
  const parts = value.split(/^(`{3,})\w*\n([^]*?)\n\1$/m).flatMap((part, index): HTMLElement[] => {
    if (index % 3 === 2) return [element("pre", "", part)];
    const paragraphs = index % 3 === 0 ? part.split("\n\n").filter((it) => it.trim()) : [];
    return paragraphs.map((it) => element("p", "", ...withCode(it.trim())));
  });
  return element("div", "documentation", ...parts);
}

export const hover = hoverTooltip(async ({ state: { doc } }, offset) => {
  const found = await ask<lsp.Hover>(doc, "hover", { position: positionOf(doc, offset) });
  if (!found) return null;
  const { from, to } = found.range ? spanOf(doc, found.range) : { from: offset, to: offset };
  return { pos: from, end: to, create: () => ({ dom: documentation(found.contents as lsp.MarkupContent) }) };
});
