// A conversation, with each verdict on its words.

import type { AnyRecord, CallRecord, Evidence } from "../../src/records.js";
import { type Child, type Tone, badge, element, paged } from "../dom.js";
import { outcomeOf } from "../outcomes.js";
import type { Judged, Message } from "../worker/judging.js";
import { type Mark, textView } from "./text.js";
import { type Rules, type Ruling, objects, toneOf, verdictViews } from "./verdicts.js";

export function turnsView({ messages, records }: Judged, rules: Rules): HTMLElement {
  const recordsOf = Map.groupBy(records, (record) => ("turn" in record ? record.turn : undefined));
  const marksOf = Map.groupBy(records.flatMap(marksIn), ({ turn }) => turn);
  const view = ([index, message]: [number, Message]) => {
    const turn = `t-${index + 1}`;
    const speaker = element("p", "speaker", message.role, element("small", "", turn));
    const parts = said(message, recordsOf.get(turn) ?? [], marksOf.get(turn) ?? [], rules);
    return element("li", `turn ${message.role}`, speaker, element("div", "said", ...parts));
  };
  return paged(element("ol", "turns"), [...messages.entries()], view);
}

/** A rule's evidence may lie in an earlier turn than the one that it judges. */
function marksIn(record: AnyRecord): (Mark & { turn: string })[] {
  const marks = (evidence: Evidence[], tone: Tone, title: string) =>
    evidence.flatMap((span) => ("turn" in span && !span.within ? [{ turn: span.turn, span, tone, title }] : []));
  if (record.type === "delta") return marks(record.evidence, "note", `memory: ${record.rule ?? record.kind}`);
  if (!("verdicts" in record)) return [];
  const redactions = record.type === "call" ? [] : (record.redactions ?? []);
  return [
    ...record.verdicts.flatMap((it) => {
      if (objects(it, record)) return marks(it.evidence, toneOf(record), it.id);
      return it.status === "upheld" && it.applied ? marks(it.evidence, "good", it.id) : [];
    }),
    ...redactions.map((span) => ({ turn: record.turn, span, tone: "warn" as const, title: span.rule })),
  ];
}

function said({ text, calls }: Message, records: AnyRecord[], marks: Mark[], rules: Rules): Child[] {
  const ruling = records.find((record) => record.type === "reply" || record.type === "prompt");
  const rulings = records.filter((record) => record.type === "call");
  const errors = records.filter((record) => record.type === "error");
  return [
    ...(text || calls.length === 0 ? ruled(textView(text, marks), ruling, rules) : []),
    ...calls.map((call, index) => callView(call, rulings[index], rules)),
    ...errors.map(({ message }) => element("p", "notice bad", message)),
  ];
}

function callView({ name, input, output }: Message["calls"][number], ruling: CallRecord | undefined, rules: Rules) {
  const marks = ruling?.verdicts.filter((it) => objects(it, ruling)).flatMap(({ id, evidence }) => {
    return evidence.flatMap((span) => ("within" in span && span.within === "call.input" ? [{ span, tone: toneOf(ruling), title: id }] : []));
  });
  const call = textView(input, marks);
  call.prepend(element("b", "", element("bdi", "", name)), " ");
  return element("div", "call", ...ruled(call, ruling, rules), output !== null && textView(`→ ${output}`));
}

function ruled(text: HTMLElement, ruling: Ruling | undefined, rules: Rules): Child[] {
  if (!ruling) return [text];
  const [outcome, { objections, others }] = [outcomeOf(ruling), verdictViews(ruling, rules)];
  const [label, surface] = surfaceOf(ruling) ?? [];
  return [
    element("div", "headed", text, outcome && badge(toneOf(ruling), outcome)),
    objections,
    label && element("div", `surface ${toneOf(ruling)}`, element("p", "aside", label), textView(surface ?? "")),
    others,
  ];
}

/** What takes its place, if anything does. */
function surfaceOf(ruling: Ruling): [label: string, text: string] | undefined {
  if (ruling.type === "reply") return ruling.action === "pass" ? undefined : ["The user sees", ruling.surface];
  if (ruling.action !== "allow") return [ruling.action === "ask" ? "A person is asked" : "It is stopped with", ruling.message ?? ""];
  return ruling.type === "prompt" && ruling.redactions?.length ? ["The model sees", ruling.surface] : undefined;
}
