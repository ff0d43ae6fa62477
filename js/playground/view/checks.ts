// The list under the policy: its problems, then its tests.

import type * as lsp from "vscode-languageserver-types";
import { badge, button, byId, counted, element, fill, paged, row, withCode } from "../dom.js";
import type { Problem } from "../editor/problems.js";
import type { TestResult } from "../worker/language.js";

type GoTo = (position: lsp.Position) => void;

export function showChecks(problems: Problem[], tests: TestResult[], goTo: GoTo): void {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const warnings = problems.length - errors;
  const failed = tests.filter(({ failures }) => failures.length > 0);
  const others = tests.filter(({ failures }) => failures.length === 0);
  const passed = others.filter((test) => !test.needs_model).length;
  fill(
    byId("checks-status"),
    problems.length === 0 && badge("good", "No problems"),
    errors > 0 && badge("bad", counted(errors, "error")),
    warnings > 0 && badge("warn", counted(warnings, "warning")),
    failed.length > 0 && badge("bad", `${counted(failed.length, "test")} failed`),
    passed > 0 && badge("good", `${counted(passed, "test")} passed`),
  );
  const view = (it: Problem | TestResult) => ("severity" in it ? problemView(it, goTo) : testView(it, goTo));
  fill(byId("checks"), paged(element("ul", ""), [...problems, ...failed, ...others], view));
}

function problemView({ range, severity, code, message, actions }: Problem, goTo: GoTo): HTMLElement {
  const [headline = "", ...help] = message.split("\n");
  const place = element("span", "aside", ` line ${range.start.line + 1} · ${code}`);
  return row(
    severity === "error" ? "bad" : "warn",
    severity,
    button("link", () => goTo(range.start), ...withCode(headline), place),
    ...help.map((line) => element("p", "aside", ...withCode(line))),
    actions.length > 0 && element("div", "", ...actions.map(({ name, apply }) => button("fix", apply, ...withCode(name)))),
  );
}

function testView({ name, range, failures, needs_model }: TestResult, goTo: GoTo): HTMLElement {
  const title = button("link", () => goTo(range.start), name);
  if (failures.length > 0) return row("bad", "failed", title, ...failures.map((it) => element("p", "aside", ...withCode(it))));
  if (needs_model) return row("plain", "skipped", title, element("p", "aside", "It needs the model, which does not run here."));
  return row("good", "passed", title);
}
