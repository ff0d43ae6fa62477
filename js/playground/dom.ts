// Building the page. A string only ever becomes a text node, so nobody's text can become markup.

export type Child = Node | string | false | null | undefined;
export type Tone = "good" | "warn" | "bad" | "note" | "plain";

const SIGNS: Record<Tone, string> = { good: "✓", warn: "!", bad: "✕", note: "•", plain: "–" };

export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: Child[]) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(children));
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...present(children));
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Kind;
}

export function button(className: string, onclick: () => void, ...children: Child[]): HTMLButtonElement {
  return Object.assign(element("button", className, ...children), { type: "button", onclick });
}

export function badge(tone: Tone, text: string): HTMLElement {
  return element("span", `badge ${tone}`, text);
}

/** An entry of a list, after a sign that screen readers call `label`. */
export function row(tone: Tone, label: string, ...children: Child[]): HTMLElement {
  const sign = Object.assign(element("span", "sign", SIGNS[tone]), { role: "img", ariaLabel: label });
  return element("li", `row ${tone}`, sign, element("div", "", ...children));
}

/** One line of a message from hedgerow, which puts names in backquotes. */
export function withCode(text: string): Child[] {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? element("code", "", part) : part));
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A list of the first `step` entries, with a button for as many more. */
export function paged<Entry>(list: HTMLElement, entries: Entry[], view: (entry: Entry) => HTMLElement, step = 200) {
  const show = (start: number) => {
    const added = entries.slice(start, start + step).map(view);
    list.append(...added);
    const left = entries.length - start - step;
    const showMore = () => {
      more.remove();
      Object.assign(show(start + step) ?? more, { tabIndex: -1 }).focus();
    };
    const more: HTMLElement = element("li", "more", button("", showMore, `Show more (${left.toLocaleString("en")} left)`));
    if (left > 0) list.append(more);
    return added[0];
  };
  show(0);
  return list;
}
