// Opens `run --format html` in Chromium. Needs $HEDGEROW (the binary), $HEDGEROW_REPOSITORY, and
// `chromium` on the PATH or named by $CHROMIUM.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const fixtures = join(process.env.HEDGEROW_REPOSITORY ?? ".", "tests/cli");
const shop = readFileSync(join(fixtures, "shop.jsonl"), "utf8");
const scratch = mkdtempSync(join(tmpdir(), "hedgerow-report-"));
const [input, report] = [join(scratch, "chats.jsonl"), join(scratch, "report.html")];
const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
});

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/**
 * One line of a transcript: a user's turn and the reply.
 * @param {string} id
 * @param {string} prompt
 * @param {string} reply
 * @returns {string}
 */
function chat(id, prompt, reply) {
  const messages = [
    { role: "user", content: prompt },
    { role: "assistant", content: reply },
  ];
  return `${JSON.stringify({ id, signals: { grounding: 1 }, messages })}\n`;
}

/**
 * Opens the report on a transcript, which must load nothing else and raise no error.
 * @param {string} transcript
 * @param {import("playwright-core").BrowserContextOptions} [options]
 * @returns {Promise<Page>}
 */
async function open(transcript, options) {
  writeFileSync(input, transcript);
  const policy = join(fixtures, "shop.policy");
  execFileSync(process.env.HEDGEROW ?? "hedgerow", ["run", "-p", policy, input, "-o", report]);
  const page = await browser.newPage({ offline: true, ...options });
  /** @type {string[]} */
  const events = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  await page.goto(pathToFileURL(report).href);
  assert.deepEqual(events, [page.url()]);
  return page;
}

/**
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<string[]>}
 */
function shown(page, selector) {
  return page.locator(`${selector}:not([hidden], [hidden] *)`).allTextContents();
}

test("the charts count the run, and each finding stands in its conversation", async () => {
  const page = await open(shop);
  assert.deepEqual(await shown(page, ".count"), ["2", "1", "1", "1", "1", "1"]);
  assert.deepEqual(await shown(page, "article .badge"), ["refused", "flagged", "hedged"]);

  const refusal = page.locator("article").first();
  assert.equal(await refusal.locator(".turn .text").first().innerText(), "My kettle broke.");
  assert.equal(await refusal.locator(".original mark").innerText(), "full refund");
  assert.equal(await refusal.locator(".surface .text").innerText(), "I can't promise that.");
  const original = await refusal.locator(".original").boundingBox();
  const surface = await refusal.locator(".surface").boundingBox();
  assert.ok(original && surface && original.y === surface.y && original.x < surface.x);
});

test("the filters narrow the findings and the ledger", async () => {
  const page = await open(shop);
  const findings = page.locator("#findings");
  await findings.locator("[name=rules]").selectOption("admit_doubt");
  assert.deepEqual(await shown(page, "article .badge"), ["hedged"]);
  await findings.locator("[name=action]").selectOption("refuse");
  assert.equal(await findings.getByRole("status").innerText(), "Nothing matches");
  await page.getByRole("link", { name: "Refused" }).click();
  assert.deepEqual(await shown(page, "article .badge"), ["refused"]);

  await page.locator("[name=fate]").selectOption("held back");
  const [held, ...others] = await shown(page, "tr.entry");
  assert.match(held, /Maybe go with Friday[^]*A doubt settles nothing/);
  assert.deepEqual(others, []);
});

test("a keyboard is enough", async () => {
  const page = await open(shop);
  /** @type {(selector: string) => Promise<void>} */
  const tabTo = async (selector) => {
    for (let presses = 0; presses < 30; presses += 1) {
      await page.keyboard.press("Tab");
      if (await page.locator(`${selector}:focus-visible`).count()) return;
    }
    assert.fail(`Tab never reaches ${selector}`);
  };
  await tabTo("a[data-value=apologise]");
  await page.keyboard.press("Enter");
  assert.deepEqual(await shown(page, "article .badge"), ["flagged"]);
  await tabTo("[name=rules]");
  await page.keyboard.press("Home");
  await tabTo("[name=search]");
  await page.keyboard.type("REFUND is never\n");
  assert.deepEqual(await shown(page, "article .badge"), ["refused"]);
  await tabTo("summary");
  await page.keyboard.press("Enter");
  assert.match(await page.locator("details[open]").innerText(), /another socket/);
});

test("light and dark differ, and axe finds no fault in either", async () => {
  const backgrounds = new Set();
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    const page = await open(shop, { colorScheme, viewport: { width: 1280, height: 2000 } });
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    await page.evaluate(axe.source);
    /** @type {import("axe-core").AxeResults} */
    const { violations } = await page.evaluate("axe.run()");
    assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
  }
  assert.equal(backgrounds.size, 2);
});

test("it fits a phone, and reads without its script", async () => {
  const page = await open(shop, { viewport: { width: 360, height: 700 }, javaScriptEnabled: false });
  assert.equal((await shown(page, "article")).length, 3);
  assert.deepEqual(await shown(page, "form"), []);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("a transcript's text stays text", async () => {
  const markup = `"'></div></script><!-- <script>document.title=1</script><img src=x> {{ 1 + 1 }}`;
  const page = await open(chat(markup, `Let's go with ${markup}`, `${markup} full refund`));
  assert.equal(await page.locator(".original .text").textContent(), `${markup} full refund`);
  assert.deepEqual(await shown(page, "bdi"), [markup, markup]);
  assert.equal(await page.locator("script, img").count(), 1);
});

test("100,000 turns make a small page that says what it leaves out", async () => {
  const common = chat("common", "Let's go with blue.", "A full refund.").repeat(49_999);
  const page = await open(common + chat("rare", "It broke.", "Oh."));
  assert.ok(statSync(report).size < 1_000_000);
  assert.match(await page.locator("footer").innerText(), /100,000 turns/);
  const notices = (await shown(page, ".left-out")).join();
  assert.match(notices, /501 of the run’s 50,000 findings[^]*500 of the run’s 49,999 entries/);

  assert.equal((await shown(page, "article")).length, 25);
  await page.locator("#findings").getByRole("button", { name: "Show more" }).click();
  assert.equal((await shown(page, "article")).length, 50);
  await page.getByRole("link", { name: "apologise" }).click();
  assert.deepEqual(await shown(page, "article bdi"), ["rare"]);
});
