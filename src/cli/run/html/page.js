// Filters, searches and pages the lists of the report, which reads in full without this script.
// The address is the state: `#TARGET?findings.action=refuse&findings.shown=50`.

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => [
  .../** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector)),
];

/** @type {(count: number) => string} */
const grouped = (count) => count.toLocaleString("en");

/**
 * A text as a search compares it.
 * @param {string} text
 * @returns {string}
 */
function plain(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{Mn}\p{Cf}]/gu, "")
    .replace(/[‘’ʼ′]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/\p{Pd}/gu, "-")
    .replace(/ς/g, "σ")
    .replace(/\s/g, " ");
}

/**
 * The words and "quoted phrases" of a search.
 * @param {string} search
 * @returns {string[]}
 */
function termsOf(search) {
  const found = plain(search).matchAll(/"([^"]+)"|[^ "]+/g);
  return [...found].map(([word, phrase]) => phrase ?? word).filter((term) => term.trim());
}

/** What was said in an entry, as opposed to the page's labels and the policy's own wording. */
const SAID = ".text:not(.surface *)";

/**
 * The text nodes of a quotation, without the page's remarks in it.
 * @param {HTMLElement} quotation
 * @returns {Text[]}
 */
function textsIn(quotation) {
  const walker = document.createTreeWalker(quotation, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  return texts.filter((text) => !text.parentElement?.closest(".gap, .unfold"));
}

/** @type {Map<HTMLElement, string>} */
const searchable = new Map();

/**
 * @param {HTMLElement} entry
 * @param {string[]} terms
 * @returns {boolean}
 */
function says(entry, terms) {
  /** @type {(quotation: HTMLElement) => string} */
  const read = (quotation) => plain(textsIn(quotation).map((text) => text.data).join(""));
  const said = searchable.get(entry) ?? all(SAID, entry).map(read).join("\n");
  searchable.set(entry, said);
  return terms.every((term) => said.includes(term));
}

/** How to close each fold that a search opened. @type {Map<Element, () => void>} */
const refolds = new Map();

/**
 * Marks the terms in a quotation, across its other marks, and opens whatever hides one.
 * @param {HTMLElement} quotation
 * @param {string[]} terms
 * @returns {void}
 */
function markHits(quotation, terms) {
  const texts = textsIn(quotation);
  const written = texts.map((text) => text.data).join("");
  if (!terms.some((term) => plain(written).includes(term))) return;
  /** Where each unit of `compared` comes from. @type {number[]} */
  const origins = [];
  let compared = "";
  for (const { 0: character, index } of written.matchAll(/./gsu)) {
    compared += plain(character);
    while (origins.length < compared.length) origins.push(index);
  }
  const isHit = new Uint8Array(written.length);
  for (const term of terms) {
    for (let at = compared.indexOf(term); at >= 0; at = compared.indexOf(term, at + term.length)) {
      isHit.fill(1, origins[at], origins[at + term.length]);
    }
  }
  let offset = 0;
  for (const text of texts) {
    const own = isHit.subarray(offset, (offset += text.length));
    // From the end, so that splitting moves no offset that is still to come.
    for (let end = own.lastIndexOf(1) + 1; end > 0; ) {
      const start = own.lastIndexOf(0, end - 1) + 1;
      const mark = Object.assign(document.createElement("mark"), { className: "hit" });
      const range = new Range();
      range.setStart(text, start);
      range.setEnd(text, end);
      range.surroundContents(mark);
      unfoldAround(mark);
      end = own.subarray(0, start).lastIndexOf(1) + 1;
    }
  }
}

/**
 * @param {HTMLElement} mark
 * @returns {void}
 */
function unfoldAround(mark) {
  const [details, folded] = [mark.closest("details"), mark.closest(".folded")];
  if (details && !details.open) {
    details.open = true;
    refolds.set(details, () => (details.open = false));
  }
  const button = folded?.previousElementSibling;
  if (folded && button?.matches(".unfold")) {
    button.remove();
    refolds.set(folded, () => folded.before(button));
  }
}

/** @returns {{target: string, filters: URLSearchParams}} */
function address() {
  const [target, query] = location.hash.slice(1).split("?");
  return { target, filters: new URLSearchParams(query) };
}

/**
 * @param {string} target
 * @param {URLSearchParams} filters
 * @returns {string}
 */
function hashOf(target, filters) {
  return `#${target}${filters.size ? "?" : ""}${filters}`;
}

/** A section's entries, with its form and its button. */
class List {
  /** @param {HTMLFormElement} form */
  constructor(form) {
    const section = /** @type {HTMLElement} */ (form.closest("section"));
    this.id = section.id;
    this.form = form;
    this.fields = /** @type {(HTMLSelectElement | HTMLInputElement)[]} */ (all("[name]", form));
    this.entries = all(".entry", section);
    this.total = Number(section.dataset.total);
    this.pageSize = Number(section.dataset.page);
    this.status = all("[role=status]", section)[0];
    this.clear = all("[type=reset]", section)[0];
    this.more = all(".more", section)[0];
    /** The field whose last keystroke is the latest step of the history. @type {unknown} */
    this.typingIn = undefined;

    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("focusout", () => (this.typingIn = undefined));
    form.addEventListener("input", ({ target }) => {
      const goesOn = target === this.typingIn;
      this.filter(Object.fromEntries(this.fields.map(({ name, value }) => [name, value])), goesOn);
      if (target instanceof HTMLInputElement) this.typingIn = target;
    });
    form.addEventListener("reset", (event) => {
      event.preventDefault();
      this.filter({});
      this.fields[0].focus();
    });
    this.more.addEventListener("click", () => {
      const { filters } = address();
      const shown = this.entries.filter((entry) => !entry.hidden).length;
      filters.set(`${this.id}.shown`, String(shown + this.pageSize));
      history.replaceState(history.state, "", hashOf(this.id, filters));
      this.show()[shown]?.focus();
    });
    form.hidden = false;
  }

  /**
   * Makes these the list's only filters.
   * @param {Record<string, string>} wanted
   * @param {boolean} [isSameStep]
   * @returns {void}
   */
  filter(wanted, isSameStep = false) {
    const { filters } = address();
    for (const name of ["shown", ...this.fields.map((field) => field.name)]) {
      if (wanted[name]) filters.set(`${this.id}.${name}`, wanted[name]);
      else filters.delete(`${this.id}.${name}`);
    }
    keepPlace();
    history[isSameStep ? "replaceState" : "pushState"](history.state, "", hashOf(this.id, filters));
    this.show();
  }

  /**
   * A menu is named after the data attribute that it tests, which holds one value on each line.
   * @returns {HTMLElement[]}
   */
  matching() {
    return this.fields.reduce((entries, { name, value }) => {
      const terms = termsOf(value);
      if (terms.length === 0) return entries;
      return entries.filter((entry) =>
        name === "search"
          ? entry.querySelector("bdi")?.textContent === value.trim() || says(entry, terms)
          : entry.dataset[name]?.split("\n").includes(value),
      );
    }, this.entries);
  }

  /**
   * Shows what the address asks for, and always its target. Returns all that match.
   * @param {number} [least]
   * @returns {HTMLElement[]}
   */
  show(least = this.pageSize) {
    const { target, filters } = address();
    for (const field of this.fields) {
      const value = filters.get(`${this.id}.${field.name}`) ?? "";
      if (field.value !== value) field.value = value;
    }
    const linked = this.entries.find((entry) => entry.id === target);
    if (linked && !this.matching().includes(linked)) {
      for (const field of this.fields) field.value = "";
    }
    const matching = this.matching();
    const reach = Math.ceil((linked ? matching.indexOf(linked) + 1 : 0) / this.pageSize);
    const asked = Number(filters.get(`${this.id}.shown`)) || 0;
    const shown = new Set(matching.slice(0, Math.max(least, asked, reach * this.pageSize)));
    const terms = termsOf(this.fields.find((field) => field.name === "search")?.value ?? "");
    // The first letter of a word matches nearly everywhere, and must not leave it all open.
    for (const [fold, refold] of refolds) {
      if (fold.closest("section")?.id === this.id && refolds.delete(fold)) refold();
    }
    for (const entry of this.entries) {
      entry.hidden = !shown.has(entry);
      entry.ariaCurrent = entry === linked ? "true" : null;
      const hits = all(".hit", entry);
      for (const hit of hits) hit.replaceWith(...hit.childNodes);
      if (hits.length) entry.normalize();
      if (terms.length && !entry.hidden) for (const said of all(SAID, entry)) markHits(said, terms);
    }
    this.more.hidden = shown.size === matching.length;
    this.describe(shown.size, matching.length);
    return matching;
  }

  /**
   * Names the filters too, since a printout has no form.
   * @param {number} shown
   * @param {number} matching
   * @returns {void}
   */
  describe(shown, matching) {
    const named = this.fields
      .filter((field) => field.value.trim())
      .map((field) => {
        const label = field.parentElement?.firstChild?.textContent?.trim().toLowerCase();
        const isMenu = field instanceof HTMLSelectElement;
        return `${label}: ${isMenu ? field.selectedOptions[0].text : `“${field.value.trim()}”`}`;
      });
    this.clear.toggleAttribute("disabled", named.length === 0);
    const isSample = this.entries.length < this.total;
    const listed = `the ${grouped(this.entries.length)} listed`;
    const showing = `Showing ${grouped(shown)} of ${grouped(matching)}`;
    const found = matching
      ? `${showing} that match, out of ${isSample ? listed : grouped(this.total)}`
      : isSample
        ? `No match in ${listed}`
        : "Nothing matches";
    this.status.textContent = named.length
      ? `${found} (${named.join("; ")})`
      : `${showing}${isSample ? " listed" : ""}`;
  }
}

const lists = [...document.forms].map((form) => new List(form));
const foldable = all("details, .folded");

for (const folded of all(".folded")) {
  const button = Object.assign(document.createElement("button"), { className: "unfold" });
  button.textContent = `Show ${grouped([...folded.textContent].length)} more characters`;
  button.addEventListener("click", () => {
    button.remove();
    folded.tabIndex = -1;
    folded.focus({ preventScroll: true });
  });
  folded.before(button);
}

/**
 * Notes in the history where the reader is, and what is open.
 * @returns {void}
 */
function keepPlace() {
  const isOpen = "details[open], .folded:not(.unfold + *)";
  const open = foldable.flatMap((part, index) => (part.matches(isOpen) ? [index] : []));
  history.replaceState({ scrollY, open }, "");
}

/**
 * Goes to the place that the history kept, or else to the address's target.
 * @returns {void}
 */
function arrive() {
  for (const list of lists) {
    list.typingIn = undefined;
    list.show();
  }
  /** @type {{scrollY: number, open: number[]} | null} */
  const place = history.state;
  for (const part of place?.open.map((index) => foldable[index]) ?? []) {
    if (part instanceof HTMLDetailsElement) part.open = true;
    else if (part?.matches(".unfold + *")) part.previousElementSibling?.remove();
  }
  const target = document.getElementById(address().target);
  if (place) scrollTo(0, place.scrollY);
  else if (target) goTo(target);
  else scrollTo(0, 0);
}

/** @type {(target: HTMLElement) => void} */
function goTo(target) {
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

// Links within the page keep the filters, and a bar of a chart sets one.
addEventListener("click", (event) => {
  if (!(event.target instanceof Element) || event.ctrlKey || event.metaKey) return;
  const link = event.target.closest("a");
  const target = link ? document.getElementById(link.hash.slice(1)) : event.target.closest(".entry");
  if (!(target instanceof HTMLElement)) return;
  if (link) event.preventDefault();
  if (link?.dataset.filter) {
    const list = lists.find(({ id }) => id === target.id);
    list?.filter({ [link.dataset.filter]: link.dataset.value ?? "" });
  } else {
    history.replaceState(history.state, "", hashOf(target.id, address().filters));
    for (const entry of all("[aria-current]")) entry.ariaCurrent = null;
  }
  if (target.matches(".entry")) target.ariaCurrent = "true";
  else goTo(target);
}, { capture: true });

let resting = 0;
for (const change of ["scroll", "click"]) {
  addEventListener(change, () => {
    clearTimeout(resting);
    resting = window.setTimeout(keepPlace, 100);
  });
}
addEventListener("popstate", arrive);
addEventListener("beforeprint", () => lists.forEach((list) => list.show(Infinity)));
addEventListener("afterprint", () => lists.forEach((list) => list.show()));
history.scrollRestoration = "manual";
arrive();
