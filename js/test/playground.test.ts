import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { gzipSync } from "node:zlib";
import axe from "axe-core";
import { build } from "esbuild";
import type { Page } from "playwright-core";
import { address, browser, expectTexts, replace, stop, surprises, visit } from "./browser.js";
import { command, inRepository, scratchFolder } from "./support.js";

const POLITE = 'pack polite {}\ncommitment polite { require not reply has "daft" }\nrefuse polite with "No."\n';
const MARKUP = `"'></p></script><img src=x onerror=alert(1)><script>alert(1)</script><a href=x>{{1+1}}</a>`;
const [OUTCOMES, POLICY] = [".turns .badge", "#policy .cm-line"];

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(surprises.splice(0), []);
});
after(stop);

/** Every link ever shared has this form, so it is spelled out here. */
function linkTo(policy: unknown, log: unknown): string {
  return `${address}#v1=${gzipSync(JSON.stringify({ policy, log })).toString("base64url")}`;
}

async function choose(page: Page, name: string, buffer: Buffer): Promise<void> {
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Open a file" }).click();
  await (await chooser).setFiles({ name, buffer, mimeType: "application/octet-stream" });
}

function chat(id: string, reply: string): string {
  return `${JSON.stringify({ id, messages: [{ role: "assistant", content: reply }] })}\n`;
}

test("it opens on a working example, with each verdict on its words", async () => {
  const page = await visit();
  await expectTexts(page, OUTCOMES, ["refused", "hedged"]);
  await expectTexts(page, "mark.bad", ["full refund"]);
  await expectTexts(page, ".surface .text", [
    "A colleague will look at your refund today.",
    "Dates are estimates. It will definitely arrive by Friday.",
  ]);
  await expectTexts(page, ".memory li", /^promotedLet's go with a replacement in blue\.[^]*held backMaybe/);
  await expectTexts(page, "#checks-status .badge", ["No problems", "2 tests passed"]);
  await expectTexts(page, ".token-keyword", /^pack\nimport\nlexicon/);
  await page.getByRole("button", { name: "no_refunds" }).first().click();
  await expectTexts(page, "#policy .cm-activeLine", /^\/\/\/ Only a person/);
});

test("each other example checks clean and shows what it is for", async () => {
  const page = await visit();
  for (const [label, selector, expected] of [
    ["Hedging on thin evidence", OUTCOMES, ["passed", "hedged", "passed", "hedged"]],
    ["What to remember", ".memory .badge", /^promoted[^]*held back[^]*dropped$/],
    ["Guarding tool calls", ".call .badge", ["allowed", "denied", "to confirm"]],
    ["Guarding tool calls", ".call mark.warn", ["240"]],
    ["Redacting personal data", ".surface .text", ["Please charge [card] for the gift.", "Done. The receipt went to [email]."]],
  ] as [string, string, string[] | RegExp][]) {
    await page.getByLabel("Example").selectOption({ label });
    await expectTexts(page, selector, expected);
    await expectTexts(page, "#checks-status .badge", /^No problems\n\d tests? passed$/);
  }
});

test("verdicts and tests follow the typing, on either side", async () => {
  const page = await visit(linkTo(POLITE, "User: Hi\nAssistant: 🙂 That is"));
  await expectTexts(page, OUTCOMES, ["passed"]);
  await page.getByRole("textbox", { name: "Conversation" }).press("ControlOrMeta+End");
  await page.keyboard.type(" daft");
  await expectTexts(page, "mark", ["daft"]);
  await replace(page, "Policy", `${POLITE.replace("refuse", "hedge")}test "rude" { assistant "daft" expect pass }`);
  await expectTexts(page, OUTCOMES, ["hedged"]);
  await expectTexts(page, "#checks-status", /1 test failed/);
  await expectTexts(page, "#checks li", /rude.*hedge/s);
});

test("an error has its help and its fix, and the last verdicts stay meanwhile", async () => {
  const page = await visit(linkTo(POLITE, "Assistant: daft"));
  await expectTexts(page, OUTCOMES, ["refused"]);
  await replace(page, "Policy", POLITE.replace("reply", "rply"));
  await expectTexts(page, ".cm-lintRange-error", ["rply"]);
  await expectTexts(page, "#checks li", /line 2.*help: did you mean reply/s);
  await expectTexts(page, "#stale", /has errors/);
  assert.ok(await page.getByRole("button", { name: "Download pack" }).isDisabled());
  await page.locator("#checks .fix").click();
  await expectTexts(page, "#checks-status", ["No problems"]);
  await expectTexts(page, "#stale", []);
});

test("it completes, documents and formats", async () => {
  const page = await visit(linkTo("", ""));
  const pick = async (typed: string, label: string) => {
    await page.keyboard.type(typed);
    await expectTexts(page, "[role=option][aria-selected] .cm-completionLabel", [label]);
    // CodeMirror ignores a key that follows the list's opening too closely.
    await page.waitForTimeout(200);
    await page.keyboard.press("Enter");
  };
  await page.getByRole("textbox", { name: "Policy" }).focus();
  await pick("bounda", "boundary");
  await page.keyboard.type("humble");
  await page.keyboard.press("Tab");
  await pick("reply   has   hedg", "hedges");
  await page.getByRole("button", { name: "Format" }).click();
  await expectTexts(page, POLICY, /^import std.english\n\nboundary humble \{\s+require reply has hedges\s\}\n$/);
  await page.locator(".token-enum").hover();
  await expectTexts(page, ".documentation pre", /lexicon hedges/);
});

test("the pack that it downloads is the one that the command builds", async () => {
  const [page, built] = [await visit(), scratchFolder()];
  const downloading = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download pack" }).click();
  const download = await downloading;
  command("build", inRepository("js/playground/examples/help_desk.policy"), "-o", built);
  assert.equal(download.suggestedFilename(), "help_desk.json");
  assert.equal(readFileSync(await download.path(), "utf8"), readFileSync(join(built, "help_desk.json"), "utf8"));
});

test("a link holds the state, and so does a reload", async () => {
  const page = await visit(linkTo(POLITE, ""), { permissions: ["clipboard-read", "clipboard-write"] });
  await expectTexts(page, POLICY, /^pack polite/);
  await replace(page, "Conversation", "Assistant: Voilà 🙂, daft");
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("button", { name: "Copy" }).click();
  await expectTexts(page, "#copied", ["Copied."]);
  const other = await visit(await page.evaluate(() => navigator.clipboard.readText()));
  await page.reload();
  for (const it of [page, other]) await expectTexts(it, ".said .text", ["Voilà 🙂, daft", "No."]);
});

test("a bad link is named, and leaves the work as it was", async () => {
  const page = await visit(linkTo(POLITE, "Assistant: daft"));
  for (const [link, message] of [
    [linkTo(POLITE, "Assistant: Hello").slice(0, -5), /cut short/],
    [linkTo("", " ".repeat(50 << 20)), /more than 4 MiB/],
    [linkTo({}, []), /damaged/],
    [`${address}#v9=abc`, /not made by this version/],
  ] as const) {
    await expectTexts(page, OUTCOMES, ["refused"]);
    await page.goto(link);
    await expectTexts(page, "#alert-text", message);
  }
});

test("a log is dropped or chosen, in any format and however it was saved", async () => {
  const page = await visit(linkTo(POLITE, ""));
  await expectTexts(page, "#results", /Start a line with/);
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["\ufeffSpeaker;Text\r\nHuman;Hi\r\nAI;How daft\r\n"], "chat.csv"));
    return transfer;
  });
  await page.dispatchEvent("#policy .cm-content", "drop", { dataTransfer });
  await expectTexts(page, ".said .text", ["Hi", "How daft", "No."]);

  await choose(page, "chat.txt", Buffer.from("\ufeffUser: Café?\r\nAssistant: Oui.", "utf16le"));
  await expectTexts(page, ".said .text", ["Café?", "Oui."]);

  await choose(page, "many.jsonl.gz", gzipSync(`${chat("fine", "Hello.").repeat(1_500)}{"messages": 3}\n${chat("rude", "daft")}`));
  await expectTexts(page, "#results-status .badge", ["1 refused", "1,500 passed", "1 not read"]);
  await expectTexts(page, "#results .notice", /^Line 1501: /);
  await page.getByRole("button", { name: "Next with a finding" }).click();
  await expectTexts(page, "#pager-place", ["of 1,501 · rude"]);
  await expectTexts(page, "mark", ["daft"]);

  await choose(page, "export.zip", Buffer.from("PK\x03\x04\0\0"));
  await expectTexts(page, "#alert-text", /Unpack export.zip first/);
  await choose(page, "huge.jsonl", Buffer.alloc(33 << 20));
  await expectTexts(page, "#alert-text", /huge.jsonl is larger than 32 MiB/);
  await choose(page, "other.policy", Buffer.from("pack other {}"));
  await expectTexts(page, POLICY, ["pack other {}"]);
});

test("a long turn is folded around its marks, and a long conversation is paged", async () => {
  const long = `${"Well. ".repeat(2_000)}How daft. ${"Well. ".repeat(2_000)}End.`;
  const page = await visit(linkTo(POLITE, `Assistant: ${long}\n${"User: Hi\n".repeat(250)}`));
  await expectTexts(page, "mark", ["daft"]);
  for (let fold = 0; fold < 2; fold++) await page.locator(".unfold").first().click();
  assert.equal(await page.locator(".text").first().textContent(), long);
  await page.getByRole("button", { name: "Show more (51 left)" }).click();
  assert.equal(await page.locator(".turn").count(), 251);
});

test("hostile text stays text, wherever it is shown", async () => {
  const quoted = JSON.stringify(MARKUP);
  const policy = `
    /// ${MARKUP}
    commitment plain { require not reply has re"<img.*?>" }
    refuse plain with ${quoted}
    guard none on * { require call.args.ok }
    deny none with ${quoted}
    extract all_of_it { kind fact_learned  when speaker == user }
    test ${quoted} { assistant ${quoted} expect surface "x" }`;
  const messages = [
    { role: "user", content: MARKUP, id: MARKUP },
    { role: "assistant", content: `\u202e${MARKUP}`, tool_calls: [{ id: "a", name: MARKUP, arguments: { ok: MARKUP } }] },
    { role: "tool", tool_call_id: "a", content: MARKUP },
  ];
  const log = [{ id: MARKUP, messages }, { id: "__proto__", messages }, { messages: [{ role: "<img src=x>", content: "" }] }];
  const page = await visit(linkTo(policy, log.map((it) => JSON.stringify(it)).join("\n")));
  await expectTexts(page, ".surface .text", [MARKUP, MARKUP]);
  await expectTexts(page, ".said > .headed mark.bad", ["<img src=x onerror=alert(1)>"]);
  await expectTexts(page, "#pager-place bdi", [MARKUP]);
  await expectTexts(page, ".call b", [MARKUP]);
  await expectTexts(page, "#results > .notice", /<img src=x>/);
  await page.locator("#policy .token-function", { hasText: "plain" }).last().hover();
  for (const selector of [".documentation", "#checks", ".memory", ".objections"]) await expectTexts(page, selector, /<script>/);
  await choose(page, "<img src=x>.gz", gzipSync(JSON.stringify(log[0])));
  await expectTexts(page, "#attached-name", ["<img src=x>.gz"]);
  assert.equal(await page.locator("body :is(script, a, img:not(h1 img, .cm-widgetBuffer))").count(), 0);
});

test("a policy that is too deep, or needs the model, says so", async () => {
  const page = await visit(linkTo(`let a = ${"(".repeat(5_000)}true${")".repeat(5_000)}`, "Assistant: Hi"));
  await expectTexts(page, "#checks", /128/);
  await expectTexts(page, "#results", /once the policy has no errors/);
  await replace(page, "Policy", 'concept rude { yes "You fool.", "Idiot."  no "Thanks.", "Hello." }\ncommitment c { require not reply means rude }');
  await expectTexts(page, "#results", /model does not run in JavaScript/);
  assert.ok(await page.getByRole("button", { name: "Download pack" }).isDisabled());
});

test("the package itself runs in a page, where a file is a URL", async () => {
  const { outputFiles } = await build({
    entryPoints: [inRepository("js/dist/index.js")],
    bundle: true,
    format: "esm",
    write: false,
  });
  const page = await visit();
  const files = {
    "package.js": outputFiles[0]?.text ?? "",
    "polite.policy": 'import "words.policy"\nboundary polite { require not reply has insults }',
    "words.policy": 'lexicon insults { "daft" }',
  };
  for (const [name, body] of Object.entries(files)) {
    await page.route(address + name, (route) => route.fulfill({ body, contentType: "text/javascript" }));
  }
  await page.route(`${address}app.html`, (route) => route.fulfill({ body: '<link rel="icon" href="icon.svg">', contentType: "text/html" }));
  await page.goto(`${address}app.html`);
  const actions = await page.evaluate(async (url) => {
    const { Policy } = (await import(url)) as typeof import("hedgerow");
    const policies = [await Policy.load("polite.policy"), await Policy.load("std.core")];
    return policies.map((it) => it.run([{ role: "assistant", content: "How daft." }]).find((record) => record.type === "reply")?.action);
  }, `${address}package.js`);
  assert.deepEqual(actions, ["refuse", "pass"]);
});

test("Tab reaches every control in order, and no editor keeps it", async () => {
  const page = await visit(linkTo(POLITE, "Assistant: daft"));
  await expectTexts(page, OUTCOMES, ["refused"]);
  const reached = [];
  for (let presses = 0; presses < 10; presses++) {
    await page.keyboard.press("Tab");
    reached.push(await page.locator(":focus-visible").evaluate((it) => it.id || it.ariaLabel || it.classList.value));
  }
  assert.deepEqual(reached, ["examples", "download", "share", "format", "Policy", "checks", "open", "Conversation", "results", "link rule"]);
  await page.keyboard.press("Enter");
  await page.keyboard.type("   ");
  await expectTexts(page, "#policy .cm-activeLine", / {3}/);
  await page.keyboard.press("Shift+Alt+KeyF");
  await expectTexts(page, POLICY, /\ncommitment polite \{/);
});

test("light and dark differ, and axe finds no fault in either", async () => {
  const [page, backgrounds] = [await visit(), new Set()];
  await expectTexts(page, OUTCOMES, ["refused", "hedged"]);
  await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
    assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`), []);
  }
  assert.equal(backgrounds.size, 2);
});

test("a small phone shows one side at a time, with controls that fit a finger", async () => {
  const page = await visit(address, { viewport: { width: 320, height: 640 }, hasTouch: true, isMobile: true });
  await expectTexts(page, OUTCOMES, ["refused", "hedged"]);
  for (const name of ["Conversation", "Policy"]) {
    await page.getByRole("button", { name, exact: true }).tap();
    await expectTexts(page, "main h2", [name]);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    for (const control of await page.locator("button:not(.link), select").filter({ visible: true }).all()) {
      assert.ok(((await control.boundingBox())?.height ?? 0) >= 44);
    }
  }
});
