// The page: an edit checks the policy, and a new pack or a new log runs one on the other.

import { hideAlert, showAlert } from "./alert.js";
import { byId } from "./dom.js";
import { setText } from "./editor/common.js";
import { highlight } from "./editor/highlighting.js";
import { logEditor } from "./editor/log.js";
import { declarations, format, goTo, policyEditor } from "./editor/policy.js";
import { markProblems } from "./editor/problems.js";
import { server } from "./editor/server.js";
import { EXAMPLES } from "./examples/index.js";
import { onFiles } from "./files.js";
import { type State, stateOf } from "./link.js";
import { Remote, coalesced } from "./remote.js";
import { keep, kept } from "./session.js";
import { download, share } from "./sharing.js";
import { showChecks } from "./view/checks.js";
import { showNoResults, showResults } from "./view/results.js";
import type { Log, Overview } from "./worker/judging.js";

// It has a worker of its own, so that a long log never holds up completion.
const judge = new Remote();
const [examples, number] = [byId<HTMLSelectElement>("examples"), byId<HTMLInputElement>("number")];

/** Of the latest policy that had no errors. */
let pack: string | undefined;
/** A file that stands in place of the typed conversation. */
let attached: Log | undefined;
let overview: Overview | undefined;
let places: Awaited<ReturnType<typeof declarations>> = new Map();

const check = coalesced(async () => {
  const { doc } = policy.state;
  await highlight(policy);
  if (policy.state.doc !== doc) return;
  const [checked, declared] = await Promise.all([server.call("check", doc.toString()), declarations(policy)]);
  if (policy.state.doc !== doc) return;
  places = declared;
  showChecks(markProblems(policy, checked), checked.tests, (position) => goTo(policy, position));
  // A concept is fitted by its model when the pack is built.
  byId<HTMLButtonElement>("download").disabled = checked.pack === null || checked.hasConcepts;
  byId("stale").hidden = checked.pack !== null || pack === undefined;
  if (checked.pack === pack) return;
  pack = checked.pack ?? pack;
  if (pack === undefined) showNoResults("There will be verdicts once the policy has no errors.");
  else if (checked.pack !== null) run();
});

const run = coalesced(async () => {
  const used = pack;
  if (used === undefined) return;
  const result = await judge.call("judge", used, attached ?? { name: "typed", contents: log.state.doc.toString() });
  if (pack === undefined) return;
  overview = typeof result === "string" ? undefined : result;
  if (typeof result === "string") showNoResults(result);
  else await showConversation();
});

const policy = policyEditor(byId("policy"), () => {
  check();
  noteEdit();
});
const log = logEditor(byId("log"), () => {
  run();
  noteEdit();
});

function state(): State {
  return { policy: policy.state.doc.toString(), log: attached ? "" : log.state.doc.toString() };
}

function noteEdit(): void {
  const now = state();
  keep(now);
  examples.selectedIndex = EXAMPLES.findIndex((it) => it.policy === now.policy && it.log === now.log) + 1;
}

function open(next: State): void {
  pack = undefined;
  attach(undefined);
  setText(policy, next.policy);
  setText(log, next.log);
  check();
}

function attach(file: Log | undefined): void {
  [attached, number.value] = [file, "1"];
  [byId("log").hidden, byId("attached").hidden] = [file !== undefined, file === undefined];
  byId("attached-name").textContent = file?.name ?? "";
  byId("results").scrollTop = 0;
}

async function showConversation(): Promise<void> {
  const shown = overview;
  if (!shown) return;
  const index = Math.max(0, Math.min(Math.trunc(number.valueAsNumber || 1), shown.conversations) - 1);
  if (number.valueAsNumber > shown.conversations) number.value = String(index + 1);
  const judged = await judge.call("conversationAt", index);
  if (overview === shown) showResults(shown, index, judged, { descriptions: shown.descriptions, revealer });
}

function revealer(id: string): (() => void) | undefined {
  const reveal = () => {
    const position = places.get(id);
    showSide("policy");
    if (position) goTo(policy, position);
  };
  return places.has(id) ? reveal : undefined;
}

function showSide(side: string): void {
  document.body.dataset.side = side;
  for (const button of sides) button.ariaPressed = String(button.value === side);
}

function turnPage(): void {
  byId("results").scrollTop = 0;
  showConversation().catch(showAlert);
}

/** The address then loses its fragment, which would be out of date after the first edit. */
async function openLink(): Promise<void> {
  const fragment = location.hash;
  if (!fragment) return;
  history.replaceState(null, "", location.pathname + location.search);
  open(await stateOf(fragment));
  hideAlert();
}

const sides = Array.from(document.querySelectorAll<HTMLButtonElement>(".sides button"));
for (const button of sides) button.onclick = () => showSide(button.value);

examples.append(Object.assign(new Option("Your own"), { disabled: true }), ...EXAMPLES.map(({ title }) => new Option(title)));
examples.onchange = () => open(EXAMPLES[examples.selectedIndex - 1] ?? state());
number.oninput = turnPage;
byId("next-finding").onclick = () => {
  const { withFindings = [] } = overview ?? {};
  number.value = String((withFindings.find((index) => index >= number.valueAsNumber) ?? withFindings[0] ?? 0) + 1);
  turnPage();
};
byId("detach").onclick = () => {
  attach(undefined);
  run();
  noteEdit();
  log.focus();
};
byId("format").onclick = () => format(policy).catch(showAlert);
byId("share").onclick = () => share(state(), attached !== undefined).catch(showAlert);
byId("download").onclick = () => pack && download(pack);
byId("dismiss").onclick = hideAlert;
onhashchange = () => openLink().catch(showAlert);

onFiles(({ name, bytes, text }) => {
  hideAlert();
  if (name.endsWith(".policy")) {
    if (text === undefined) throw new Error(`${name} is not UTF-8 text of at most 2 MiB.`);
    setText(policy, text);
    return showSide("policy");
  }
  attach(text === undefined ? { name, contents: bytes } : undefined);
  if (text !== undefined) setText(log, text);
  showSide("conversation");
  run();
  noteEdit();
});

open(kept() ?? EXAMPLES[0]);
openLink().catch(showAlert);
