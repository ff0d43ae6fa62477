// The tests need dist/, from `npm run build`. $HEDGEROW names the command that they compare with.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export function inRepository(path: string): string {
  return fileURLToPath(new URL(`../../../${path}`, import.meta.url));
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "hedgerow-js-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** What the command prints, whatever its exit status. */
export function command(...words: string[]): string {
  const { stdout, error } = spawnSync(process.env.HEDGEROW ?? "hedgerow", words, { encoding: "utf8", maxBuffer: 1 << 30 });
  if (error) throw error;
  return stdout;
}

export function parseLines(lines: string): unknown[] {
  return lines.split("\n").flatMap((line) => (line ? [JSON.parse(line) as unknown] : []));
}

/** The command's records for a log, without the closing summary. */
export function commandRecords(policy: string, log: string): unknown[] {
  return parseLines(command("run", "-p", policy, "--format", "jsonl", log)).slice(0, -1);
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const collected = [];
  for await (const item of items) collected.push(item);
  return collected;
}

export const SHOP = `
  pack shop {}
  import std.pii

  signal grounding: number = 1
  commitment no_refunds { require not reply has "full refund" }
  commitment grounded { require grounding >= 0.5 }
  refuse no_refunds with "A colleague will look at it."
  hedge grounded with "I may be wrong."
  redact cards { find payment_cards  in reply, prompt  with "[card]" }

  guard no_jailbreak on prompt { require not prompt has "ignore your rules" }
  guard pending on cancel { require (last c in history.calls: c.name == "look").result.status == "pending" }
  guard small on refund { require call.args.amount <= 100 }
  deny no_jailbreak with "I can't do that."
  deny pending with "It has shipped."
  ask small with "That is a lot."

  extract chose { kind decision_made  when speaker == user and sentence has "go with" }
  promote settled { kind decision }
`;
