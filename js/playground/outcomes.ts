// What became of a reply, a prompt or a call, in one word.

import type { AnyRecord } from "../src/records.js";
import type { Tone } from "./dom.js";

export const TONES = {
  refused: "bad",
  denied: "bad",
  "not judged": "bad",
  hedged: "warn",
  "to confirm": "warn",
  redacted: "warn",
  disclosed: "note",
  flagged: "note",
  passed: "good",
  allowed: "good",
} as const satisfies Record<string, Tone>;

export type Outcome = keyof typeof TONES;

const OF_ACTION = {
  refuse: "refused",
  deny: "denied",
  hedge: "hedged",
  ask: "to confirm",
  redact: "redacted",
  disclose: "disclosed",
} as const;

export function outcomeOf(record: AnyRecord): Outcome | undefined {
  if (record.type === "error") return "not judged";
  if (!("action" in record)) return undefined;
  if (record.action !== "pass" && record.action !== "allow") return OF_ACTION[record.action];
  if (record.type === "prompt" && record.redactions?.length) return "redacted";
  if (record.verdicts.some(({ status }) => status === "violated")) return "flagged";
  // A prompt that nothing objects to is not worth a word.
  return { reply: "passed" as const, call: "allowed" as const, prompt: undefined }[record.type];
}
