// Chromium, from the PATH or $CHROMIUM, and the playground on a loopback port.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { type BrowserContextOptions, type Page, chromium } from "playwright-core";
import { inRepository } from "./support.js";

const PATIENCE_MS = 60_000;

const server = spawn(process.execPath, [inRepository("js/scripts/site.js"), "--serve", "--port", "0"], {
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => server.kill());
export const address = /http:\S+/.exec(String(await once(server.stdout, "data")))?.[0] ?? "";

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
});

/** Errors, dialogs, and requests for anything but the site's own files. */
export const surprises: string[] = [];

export async function stop(): Promise<void> {
  await browser.close();
  server.kill();
}

export async function visit(url = address, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  page.context().on("request", (request) => {
    const isOwn = request.url().startsWith(address) && /^(\w+\.\w+)?$/.test(request.url().slice(address.length));
    if (!isOwn || request.method() !== "GET") surprises.push(request.url());
  });
  page.on("console", (message) => surprises.push(message.text()));
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("dialog", (dialog) => surprises.push(dialog.message()));
  await page.goto(url);
  return page;
}

/** Waits until these are the texts of the elements that the selector finds. */
export async function expectTexts(page: Page, selector: string, expected: string[] | RegExp): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(50)) {
    const texts = await page.locator(selector).filter({ visible: true }).allTextContents();
    try {
      return expected instanceof RegExp ? assert.match(texts.join("\n"), expected) : assert.deepEqual(texts, expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export async function replace(page: Page, editor: "Policy" | "Conversation", text: string): Promise<void> {
  await page.getByRole("textbox", { name: editor }).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}
