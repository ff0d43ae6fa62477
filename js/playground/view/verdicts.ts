// What each rule made of a reply, a prompt or a call.

import type { CallRecord, Evidence, PromptRecord, ReplyRecord, Verdict } from "../../src/records.js";
import { type Child, type Tone, button, element, row, withCode } from "../dom.js";
import { TONES, outcomeOf } from "../outcomes.js";

export type Ruling = ReplyRecord | PromptRecord | CallRecord;

export interface Rules {
  descriptions: Map<string, string>;
  /** Shows a rule in the editor, unless it is imported. */
  revealer: (id: string) => (() => void) | undefined;
}

const LONGEST_QUOTE = 80;

/** Whether it is a reason for what was done, or would be if the rule had a remedy. */
export function objects(verdict: Verdict, ruling: Ruling): boolean {
  return verdict.status === "violated" || (ruling.type !== "reply" && ruling.guards.includes(verdict.id));
}

export function toneOf(ruling: Ruling): Tone {
  return TONES[outcomeOf(ruling) ?? "allowed"];
}

/** The rules that object, and the rest behind a summary. */
export function verdictViews(ruling: Ruling, rules: Rules): { objections: Child; others: Child } {
  const { yes = [], no = [] } = Object.groupBy(ruling.verdicts, (it) => (objects(it, ruling) ? "yes" : "no"));
  const redactors = new Set(ruling.type === "call" ? [] : ruling.redactions?.map(({ rule }) => rule));
  const objections = [
    ...yes.map((verdict) => verdictView(verdict, toneOf(ruling), rules)),
    ...Array.from(redactors, (id) => row("warn", "redacted", ruleName(id, rules), aside(" redacts the marked words"))),
  ];
  const counts = [...Map.groupBy(no, standing)].map(([word, { length }]) => `${length} ${word}`);
  const others = no.map((verdict) => verdictView(verdict, standing(verdict) === "upheld" ? "good" : "plain", rules));
  return {
    objections: objections.length > 0 && element("ul", "objections", ...objections),
    others: no.length > 0 && element("details", "", element("summary", "", counts.join(", ")), element("ul", "", ...others)),
  };
}

function standing({ status, applied }: Verdict): string {
  return status === "upheld" && !applied ? "did not apply" : status;
}

function verdictView(verdict: Verdict, tone: Tone, rules: Rules): HTMLElement {
  const { id, status, evidence, missing } = verdict;
  const quotes = [...new Set(evidence.map(quoted))].join(", ");
  const words = [status !== "violated" && standing(verdict), quotes && `on ${quotes}`, missing.length > 0 && `without ${missing.join(", ")}`];
  const description = rules.descriptions.get(id)?.replaceAll("\n", " ");
  return row(
    tone,
    standing(verdict),
    ruleName(id, rules),
    " ",
    element("bdi", "", words.filter(Boolean).join(" ")),
    description && element("span", "aside", " · ", ...withCode(description)),
  );
}

function quoted(evidence: Evidence): string {
  const clip = (text: string) => (text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE).toWellFormed()}…` : text);
  if ("signal" in evidence) return `${evidence.signal} = ${clip(JSON.stringify(evidence.value))}`;
  // A JSON value that was read has its path in place of a lexicon.
  return evidence.lexicon.startsWith(".") ? `${evidence.lexicon.slice(1)} = ${clip(evidence.text)}` : `“${clip(evidence.text)}”`;
}

function ruleName(id: string, { revealer }: Rules): HTMLElement {
  const reveal = revealer(id);
  return reveal ? button("link rule", reveal, id) : element("span", "rule", id);
}

function aside(text: string): HTMLElement {
  return element("span", "aside", text);
}
