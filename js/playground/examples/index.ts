import guards from "./guards.policy";
import guardsLog from "./guards.jsonl";
import hedging from "./hedging.policy";
import hedgingLog from "./hedging.jsonl";
import helpDesk from "./help_desk.policy";
import helpDeskLog from "./help_desk.txt";
import memory from "./memory.policy";
import memoryLog from "./memory.txt";
import privacy from "./privacy.policy";
import privacyLog from "./privacy.txt";

/** The page opens on the first. */
export const EXAMPLES = [
  { title: "A help desk", policy: helpDesk, log: helpDeskLog },
  { title: "Hedging on thin evidence", policy: hedging, log: hedgingLog },
  { title: "What to remember", policy: memory, log: memoryLog },
  { title: "Guarding tool calls", policy: guards, log: guardsLog },
  { title: "Redacting personal data", policy: privacy, log: privacyLog },
] as const;
