// The pane under the conversation: the count of outcomes, and one conversation at a time.

import { type Child, badge, byId, element, fill, withCode } from "../dom.js";
import { type Outcome, TONES } from "../outcomes.js";
import type { Judged, Overview } from "../worker/judging.js";
import { ledgerView } from "./ledger.js";
import { turnsView } from "./turns.js";
import type { Rules } from "./verdicts.js";

const MOST_FAULTS = 20;

export function showResults(overview: Overview, index: number, judged: Judged | undefined, rules: Rules): void {
  const { outcomes, faults, conversations, withFindings } = overview;
  const tally = (Object.keys(TONES) as Outcome[]).map((it) => {
    const count = outcomes[it];
    return count ? badge(TONES[it], `${count.toLocaleString("en")} ${it}`) : undefined;
  });
  const unread = faults.filter(({ type }) => type === "error").length;
  fill(byId("results-status"), ...tally, unread > 0 && badge("bad", `${unread.toLocaleString("en")} not read`));

  byId("pager").hidden = conversations < 2;
  byId<HTMLButtonElement>("next-finding").disabled = withFindings.every((other) => other === index);
  byId<HTMLInputElement>("number").max = String(conversations);
  fill(byId("pager-place"), `of ${conversations.toLocaleString("en")} · `, element("bdi", "", judged?.id));

  const notices = faults.slice(0, MOST_FAULTS).map(({ type, line, message }) => {
    return notice(type === "error" ? "bad" : "warn", line === null ? message : `Line ${line}: ${message}`);
  });
  const ofMemory = judged?.records.filter((it) => it.type === "error").filter(({ turn }) => turn === undefined) ?? [];
  fill(
    byId("results"),
    ...notices,
    faults.length > MOST_FAULTS && notice("bad", `And ${(faults.length - MOST_FAULTS).toLocaleString("en")} more.`),
    judged && turnsView(judged, rules),
    judged && ledgerView(judged.records),
    ...ofMemory.map(({ message }) => notice("bad", message)),
    !judged && faults.length === 0 && element("p", "empty", ...withCode("Start a line with `User:` or `Assistant:`.")),
  );
}

/** Says why there are none. */
export function showNoResults(why: string): void {
  fill(byId("results-status"));
  byId("pager").hidden = true;
  fill(byId("results"), notice("warn", why));
}

function notice(tone: "bad" | "warn", message: string): Child {
  return element("p", `notice ${tone}`, ...withCode(message));
}
