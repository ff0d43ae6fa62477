// What memory holds at the end of a conversation, and what it turned away.

import type { AnyRecord, DeltaRecord, ItemRecord } from "../../src/records.js";
import { type Child, type Tone, badge, element, paged, withCode } from "../dom.js";
import { textView } from "./text.js";

export function ledgerView(records: AnyRecord[]): Child {
  const items = records.filter((record) => record.type === "item");
  const dropped = records.filter((record) => record.type === "delta").filter(({ outcome }) => outcome === "dropped");
  const entries = [...items.filter((it) => it.promote), ...items.filter((it) => !it.promote), ...dropped];
  const list = entries.length > 0 ? paged(element("ul", ""), entries, entryView) : element("p", "empty", "Nothing is remembered.");
  return element("div", "memory", element("h4", "", "Memory"), list);
}

function entryView(entry: ItemRecord | DeltaRecord): HTMLElement {
  const turns = entry.type === "item" ? entry.source_turns : [entry.turn];
  const about = `${entry.kind.replaceAll("_", " ")} · ${turns.join(", ")} · ${entry.reason ?? ""}`;
  const said = element("div", "", textView(entry.summary), element("p", "aside", ...withCode(about)));
  return element("li", "", badge(...fateOf(entry)), said);
}

function fateOf(entry: ItemRecord | DeltaRecord): [Tone, string] {
  if (entry.type === "delta") return ["bad", "dropped"];
  if (entry.promote) return ["good", "promoted"];
  return entry.status === "active" || entry.status === "tentative" ? ["warn", "held back"] : ["plain", entry.status];
}
