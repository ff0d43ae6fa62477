// Runs a pack on a log. The conversations stay here, and the page takes one at a time.

import { PolicyError } from "../../src/errors.js";
import { Handle, interpreter } from "../../src/handle.js";
import { type Warning, parseLines } from "../../src/json.js";
import type { AnyRecord } from "../../src/records.js";
import { type Outcome, outcomeOf } from "../outcomes.js";
import { descriptionsOf } from "./program.js";

export interface Message {
  role: string;
  text: string;
  calls: { name: string; input: string; output: string | null }[];
}

interface Transcript {
  type: "transcript";
  id: string;
  messages: Message[];
}

export interface Judged extends Transcript {
  records: AnyRecord[];
}

export interface Log {
  name: string;
  contents: string | Uint8Array;
}

export interface Overview {
  conversations: number;
  /** The indexes of those in which a rule was broken. */
  withFindings: number[];
  outcomes: Partial<Record<Outcome, number>>;
  /** What could not be read. */
  faults: { type: "error" | "warning"; line: number | null; message: string }[];
  /** Each rule's documentation, by its id. */
  descriptions: Map<string, string>;
}

interface Loaded {
  json: string;
  pack: Handle;
}

let loaded: Loaded | undefined;
let conversations: Judged[] = [];

/** Gives the cause in place of an overview, if the pack can't run here. */
export async function judge(json: string, { name, contents }: Log): Promise<Overview | string> {
  conversations = [];
  let pack;
  try {
    pack = await load(json);
  } catch (error) {
    if (error instanceof PolicyError) return error.message;
    throw error;
  }
  const isBlank = typeof contents === "string" && !contents.trim();
  const lines = isBlank ? "" : pack.module.ask({ annotate: { pack, name } }, contents);
  const [faults, outcomes, withFindings]: [Overview["faults"], Overview["outcomes"], Set<number>] = [[], {}, new Set()];
  for (const record of parseLines<AnyRecord | Transcript | Warning>(lines)) {
    if (record.type === "transcript") {
      conversations.push({ ...record, records: [] });
    } else if (record.type === "warning" || (record.type === "error" && record.conversation === undefined)) {
      faults.push(record);
    } else {
      conversations.at(-1)?.records.push(record);
      const outcome = outcomeOf(record);
      if (!outcome) continue;
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
      if (outcome !== "passed" && outcome !== "allowed") withFindings.add(conversations.length - 1);
    }
  }
  const descriptions = descriptionsOf(json);
  return { conversations: conversations.length, withFindings: [...withFindings], outcomes, faults, descriptions };
}

export function conversationAt(index: number): Judged | undefined {
  return conversations[index];
}

async function load(json: string): Promise<Handle> {
  const module = await interpreter();
  if (loaded?.json === json && loaded.pack.module === module) return loaded.pack;
  const pack = new Handle(module);
  module.ask({ from_json: { new: pack } }, json, PolicyError);
  loaded?.pack.close();
  loaded = { json, pack };
  return pack;
}
