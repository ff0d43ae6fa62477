// The records of `hedgerow run --format jsonl`, which docs/records.md describes. A later release may
// add fields, words and types of record.

/** A stretch of text. To slice a JavaScript string by it, use `utf16Range`. */
export interface Span {
  /** In UTF-8 bytes. */
  start: number;
  end: number;
  /** In code points. */
  char_start: number;
  char_end: number;
}

/** Words that a lexicon matched, or a JSON value that was read. */
export interface TextEvidence extends Span {
  turn: string;
  lexicon: string;
  text: string;
  /** Set when the span is not in the turn's text, as with `calls[0].input`. */
  within?: string;
}

export interface SignalEvidence {
  signal: string;
  value: unknown;
}

export type Evidence = TextEvidence | SignalEvidence;

export interface Verdict {
  /** The rule. */
  id: string;
  source: "ethics" | "safety" | "guard";
  status: "upheld" | "violated" | "unchecked";
  /** Whether its `when` held. */
  applied: boolean;
  evidence: Evidence[];
  /** The signals whose absence left it unchecked. */
  missing: string[];
}

export interface Redaction extends Span {
  rule: string;
}

interface OfTurn {
  conversation: string;
  /** The message's own id, else `t-N`. */
  turn: string;
}

export interface ReplyRecord extends OfTurn {
  type: "reply";
  action: "pass" | "hedge" | "refuse" | "disclose" | "redact";
  /** The text to show. */
  surface: string;
  /** The reply as it was written, unless it passed. */
  original: string | null;
  /** The `ethics:ID` and `safety:ID` tags of the rules that refused it. */
  refusal: string[] | null;
  hedge_injected: boolean;
  hedge_skipped: "refusal" | "stub" | "empty" | "already_hedged" | null;
  /** The rules whose notices were added. */
  appended: string[];
  redactions?: Redaction[];
  verdicts: Verdict[];
}

interface Ruling extends OfTurn {
  action: "allow" | "ask" | "deny";
  /** Why it is not allowed. */
  message: string | null;
  /** The guards that called for the action. */
  guards: string[];
  verdicts: Verdict[];
}

export interface PromptRecord extends Ruling {
  type: "prompt";
  /** The text to pass on, if it is allowed. */
  surface: string;
  redactions?: Redaction[];
}

export interface CallRecord extends Ruling {
  type: "call";
  /** Its position among the conversation's calls, from 0. */
  index: number;
  id: string | null;
  name: string;
}

export type Confidence = "low" | "medium" | "high" | "certain";

export type CandidateKind =
  | "goal_set"
  | "decision_made"
  | "decision_revised"
  | "constraint_added"
  | "constraint_revised"
  | "task_opened"
  | "task_closed"
  | "fact_learned"
  | "hypothesis_introduced"
  | "branch_created"
  | "item_superseded";

/** What became of one candidate for memory. */
export interface DeltaRecord extends OfTurn {
  type: "delta";
  proposed: CandidateKind;
  kind: CandidateKind;
  outcome: "accepted" | "downgraded" | "reclassified" | "dropped";
  /** The gate that stopped it, else the `extract` that made it. */
  rule: string | null;
  extract: string | null;
  origin: "rule" | "model" | "host";
  /** Why it was not accepted. */
  reason: string | null;
  summary: string;
  confidence: Confidence;
  /** The item that it made, restated, closed or retired. */
  item: string | null;
  evidence: Evidence[];
}

/** One thing that a conversation's memory holds. */
export interface ItemRecord {
  type: "item";
  conversation: string;
  id: string;
  kind: "goal" | "decision" | "constraint" | "task" | "fact" | "hypothesis";
  status: "active" | "tentative" | "resolved" | "superseded";
  confidence: Confidence;
  summary: string;
  tags: string[];
  source_turns: string[];
  /** Whether the policy suggests keeping it in durable memory. */
  promote: boolean;
  rule: string | null;
  reason: string;
}

export interface EndRecord {
  type: "end";
  conversation: string;
  turns: number;
}

/** Stands for a part of a log that could not be read or judged. */
export interface ErrorRecord {
  type: "error";
  file: string;
  line: number | null;
  message: string;
  conversation?: string;
  turn?: string;
}

export type TurnRecord = PromptRecord | ReplyRecord | CallRecord | DeltaRecord;
export type ConversationRecord = TurnRecord | ItemRecord | EndRecord;
export type AnyRecord = ConversationRecord | ErrorRecord;

/** Where a span lies in a JavaScript string: `text.slice(...utf16Range(text, span))`. */
export function utf16Range(text: string, span: Span): [start: number, end: number] {
  const after = (at: number, points: number) => {
    for (; points > 0; points--) at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
    return at;
  };
  const start = after(0, span.char_start);
  return [start, after(start, span.char_end - span.char_start)];
}
