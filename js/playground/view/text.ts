// Somebody's text, with the words that a rule matched marked.

import { type Span, utf16Range } from "../../src/records.js";
import { type Child, type Tone, button, counted, element } from "../dom.js";

export interface Mark {
  span: Span;
  tone: Tone;
  /** The rule. */
  title: string;
}

/** Where marks overlap, the earliest of these shows. */
const PRECEDENCE: Tone[] = ["bad", "warn", "note", "good", "plain"];
/** How many characters show at each end of a long stretch without a mark. */
const KEPT = 400;
/** The most marks in one text. Each verdict still lists its own words. */
const MOST_MARKS = 200;

export function textView(text: string, marks: Mark[] = []): HTMLElement {
  const ranked = marks.toSorted((a, b) => PRECEDENCE.indexOf(a.tone) - PRECEDENCE.indexOf(b.tone));
  const placed = ranked.slice(0, MOST_MARKS).map((mark) => ({ ...mark, range: utf16Range(text, mark.span) }));
  const cuts = [...new Set([0, text.length, ...placed.flatMap(({ range }) => range)])].sort((a, b) => a - b);
  const parts = cuts.flatMap((from, index) => {
    const part = folded(text.slice(from, cuts[index + 1] ?? from));
    const over = placed.filter(({ range }) => range[0] <= from && from < range[1]);
    const title = [...new Set(over.map((mark) => mark.title))].join(", ");
    return over[0] ? [Object.assign(element("mark", over[0].tone, ...part), { title })] : part;
  });
  return element("p", "text", ...parts);
}

function folded(text: string): Child[] {
  if (text.length < 3 * KEPT) return [text];
  const outsidePair = (at: number) => at + Number(/[\udc00-\udfff]/.test(text.charAt(at)));
  const [start, end] = [outsidePair(KEPT), outsidePair(text.length - KEPT)];
  const unfold = () => {
    const rest = Object.assign(element("span", "", text.slice(start, end)), { tabIndex: -1 });
    more.replaceWith(rest);
    rest.focus({ preventScroll: true });
  };
  const more: HTMLElement = button("unfold", unfold, counted(end - start, "more character"));
  return [text.slice(0, start), more, text.slice(end)];
}
