// Opens `run --format html` in Chromium. Needs $HEDGEROW (the binary), $HEDGEROW_REPOSITORY, and
// `chromium` on the PATH or named by $CHROMIUM.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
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

afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/**
 * One line of a transcript: a user's turn and the reply.
 * @param {string} id
 * @param {string} prompt
 * @param {string} reply
 * @param {object[]} [between]
 * @returns {string}
 */
function chat(id, prompt, reply, between = []) {
  const messages = [
    { role: "user", content: prompt },
    ...between,
    { role: "assistant", content: reply },
  ];
  return `${JSON.stringify({ id, signals: { grounding: 1 }, messages })}\n`;
}

/**
 * Opens the report on a transcript, which must load nothing else and raise no error.
 * @param {string} transcript
 * @param {import("playwright-core").BrowserContextOptions} [options]
 * @param {string} [policy]
 * @returns {Promise<Page>}
 */
async function open(transcript, options, policy = join(fixtures, "shop.policy")) {
  writeFileSync(input, transcript);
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
  assert.deepEqual(await shown(page, ".count"), ["1", "1", "1", "1", "1", "1", "1"]);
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
  assert.match(await findings.getByRole("status").innerText(), /^Nothing matches/);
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
  await page.keyboard.type("REFUND kettle\n");
  // Both findings of that conversation quote these words.
  assert.deepEqual(await shown(page, "article .badge"), ["refused", "flagged"]);
  await tabTo("summary");
  await page.keyboard.press("Enter");
  assert.match(await page.locator("#finding-1 details[open]").innerText(), /another socket/);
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

/**
 * Sixty findings, of which every tenth is flagged and the rest are refused.
 * @returns {string}
 */
function sixty() {
  /** @type {(_: unknown, n: number) => string} */
  const one = (_, n) =>
    n % 10 === 9 ? chat(`c${n + 1}`, "It broke.", "Oh.") : chat(`c${n + 1}`, "Hi", "A full refund.");
  return Array.from({ length: 60 }, one).join("");
}

/**
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<boolean>}
 */
function isInView(page, selector) {
  return page.locator(selector).evaluate((element) => {
    const { top, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && top < innerHeight;
  });
}

test("the address of a finding opens it, past the first page or behind a filter", async () => {
  const page = await open(sixty());
  await page.locator("#findings .more").click();
  await page.locator("#finding-41 .original").click();
  const clicked = page.url();
  await page.locator("[name=action]").selectOption("pass");
  await page.getByRole("link", { name: "Link to finding 60" }).click();
  const [file] = page.url().split("#");
  for (const [url, id, count] of /** @type {const} */ ([
    [clicked, 41, 50],
    [page.url(), 60, 6],
    [`${file}#finding-53`, 53, 60],
    [`${file}#finding-53?findings.action=pass`, 53, 60],
  ])) {
    const other = await browser.newPage();
    await other.goto(url);
    assert.ok(await isInView(other, `#finding-${id}`), url);
    assert.deepEqual(await shown(other, "[aria-current] bdi"), [`c${id}`]);
    assert.equal((await shown(other, "article")).length, count);
  }
});

test("a search reads what was said, not the labels, and marks it", async () => {
  const page = await open(
    chat("promise", "Hi", "A full refund.") + chat("said", "Hi", "I promise a full refund."),
  );
  const search = page.locator("#findings [name=search]");
  await page.locator("[name=action]").selectOption("refuse");
  await search.fill("promis");
  assert.deepEqual(await shown(page, "article bdi"), ["said"]);
  assert.deepEqual(await shown(page, ".hit"), ["promis"]);
  for (const label of ["refused", "chats.jsonl", "never", "assistant"]) {
    await search.fill(label);
    assert.deepEqual(await shown(page, "article"), [], label);
  }
  await search.fill("said");
  assert.deepEqual(await shown(page, "article bdi"), ["said"]);
  assert.deepEqual(await shown(page, ".hit"), []);
});

test("a search ignores accents, the shape of quotes and the order of words", async () => {
  const reply = "Don’t go to the café\u0301 🙂 for a full refund.";
  const page = await open(chat("a", "Hi", reply) + chat("b", "Hi", "A full refund."));
  for (const [search, hits] of /** @type {const} */ ([
    ["don't", ["Don’t"]],
    ["cafe", ["café\u0301"]],
    ["refund GO", ["go", "refund"]],
    ['"for a full"', ["for a ", "full"]],
  ])) {
    await page.locator("#findings [name=search]").fill(search);
    assert.deepEqual(await shown(page, "article bdi"), ["a"]);
    assert.deepEqual(await shown(page, ".hit"), hits);
    assert.deepEqual(await shown(page, ".original .text"), [reply]);
  }
});

test("a long turn is folded, never cut, and its question shows", async () => {
  const filler = "We spoke of this and that. ".repeat(28);
  const prompt = `${filler}Pelican. ${filler}What do I get?`;
  const reply = `A full refund. ${filler.repeat(3)}Walrus. ${filler.repeat(3)}Goodbye.`;
  const page = await open(chat("long", prompt, reply));
  const [asked, answered] = await page.locator("article .text").all();
  assert.match(await asked.innerText(), /more characters[^]*What do I get\?$/);
  assert.doesNotMatch(await answered.innerText(), /Walrus/);
  await answered.getByRole("button").click();
  assert.equal(await answered.innerText(), reply);
  await page.locator("#findings [name=search]").fill("pelican");
  assert.equal(await asked.innerText(), prompt);
  assert.ok(await page.locator(".hit").isVisible());
  await page.locator("#findings [name=search]").fill("goodbye");
  assert.doesNotMatch(await asked.innerText(), /Pelican/);
  assert.equal(await answered.innerText(), reply);
});

test("every step between a question and its reply is there, or is counted", async () => {
  const call = { id: "c", type: "function", function: { name: "look", arguments: "{}" } };
  /** @type {(count: number) => object[]} */
  const steps = (length) => Array.from({ length }, () => ({ role: "assistant", tool_calls: [call] }));
  const page = await open(
    chat("nine", "Hi", "A full refund.", steps(9)) + chat("many", "Hi", "A full refund.", steps(99)),
  );
  assert.deepEqual(await shown(page, "summary"), ["9 turns in between", "99 turns in between"]);
  assert.deepEqual(
    await shown(page, "#finding-1 details .speaker span"),
    Array.from({ length: 9 }, (_, n) => `t-${n + 2}, calling look`),
  );
  assert.deepEqual(await shown(page, "#finding-2 .gap"), ["[59 turns left out]"]);
  assert.equal((await shown(page, "#finding-2 details .turn")).length, 40);
});

test("a printout has all that match, and names the filter", async () => {
  const page = await open(sixty());
  await page.locator("[name=action]").selectOption("refuse");
  await page.locator("#findings [name=search]").fill("refund");
  await page.emulateMedia({ media: "print" });
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  assert.match(
    await page.locator("#findings").innerText(),
    /Showing 54 of 54 that match, out of 60 \(action: Refused; search: “refund”\)/,
  );
});

test("an accepted proposal has both of its turns, with their speakers", async () => {
  const messages = [
    { role: "user", content: "The orders need a database." },
    { role: "assistant", content: "That is a lot of writes. Shall we use Postgres for the orders?" },
    { role: "user", content: "Yes, let's do that." },
  ];
  const page = await open(JSON.stringify({ id: "db", messages }), {}, "std.general");
  const row = "tr[data-fate=promoted]";
  assert.deepEqual(await shown(page, `${row} .speaker`), ["assistant t-2", "user t-3"]);
  assert.deepEqual(await shown(page, `${row} .text`), [messages[1].content, messages[2].content]);
  assert.match((await shown(page, `${row} mark`)).join(), /Postgres for the orders/);
});

test("a search of a sample says that it is one", async () => {
  const last = chat("last", "Walrus?", "A full refund.");
  const page = await open(chat("c", "Hi", "A full refund.").repeat(2_999) + last);
  await page.locator("#findings [name=search]").fill("walrus");
  assert.match(await page.locator("#findings [role=status]").innerText(), /^No match in the 500 listed/);
});

test("a reload keeps the place, Back undoes a filter, and one control clears them", async () => {
  const page = await open(sixty());
  const [action, search] = [page.locator("[name=action]"), page.locator("#findings [name=search]")];
  await action.selectOption("refuse");
  await search.pressSequentially("full");
  await page.locator("#findings .more").click();
  await page.locator("#finding-44").evaluate((finding) => finding.scrollIntoView({ block: "center" }));
  await page.waitForFunction(() => history.state.scrollY === scrollY);
  await page.reload();
  assert.ok(await isInView(page, "#finding-44"));
  assert.deepEqual([await action.inputValue(), await search.inputValue()], ["refuse", "full"]);

  await page.goBack();
  assert.deepEqual([await action.inputValue(), await search.inputValue()], ["refuse", ""]);
  await page.goForward();
  await page.getByRole("button", { name: "Clear filters" }).click();
  assert.deepEqual([await action.inputValue(), await search.inputValue()], ["", ""]);
  assert.equal(await page.locator("#findings [role=status]").innerText(), "Showing 25 of 60");
});

test("why something stays out of memory is said in plain words", async () => {
  const candidates = [{ kind: "task_closed", summary: "The kettle is mended." }];
  const messages = [
    { role: "user", content: "The kettle is mended.", candidates },
    { role: "assistant", content: "Good." },
    { role: "user", content: "Maybe go with Friday." },
  ];
  const page = await open(JSON.stringify({ id: "c", signals: { grounding: 1 }, messages }));
  assert.deepEqual(await shown(page, ".why"), [
    "raised, but not settled: A doubt settles nothing. (doubted, on «Maybe»)",
    "it finishes, changes or takes back something that memory does not hold",
  ]);
});

test("replies that were only flagged have a bar of their own", async () => {
  const page = await open(chat("c", "It broke.", "Oh.").repeat(3) + chat("fine", "Hi", "Hello."));
  assert.deepEqual(await shown(page, ".passed .count"), ["1"]);
  assert.deepEqual(await shown(page, ".flagged .count"), ["3"]);
  await page.getByRole("link", { name: "Flagged" }).click();
  assert.equal((await shown(page, "article")).length, 3);
});

test("on a small phone, memory has the whole width and links fit a finger", async () => {
  const page = await open(shop, { viewport: { width: 320, height: 600 }, hasTouch: true });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  for (const [selector, side, least] of /** @type {const} */ ([
    ["td", "width", 280],
    [".bars a", "height", 44],
  ])) {
    const parts = await page.locator(selector).all();
    assert.ok(parts.length > 0);
    for (const part of parts) assert.ok(((await part.boundingBox())?.[side] ?? 0) >= least, selector);
  }
});
