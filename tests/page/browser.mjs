// Opens pages from files, in the Chromium or the Firefox on the PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

/** @typedef {import("puppeteer-core").Page} Page */

export const BROWSERS = /** @type {const} */ (["chromium", "firefox"]);
/** A busy machine is slow, and no test is about time. */
const PATIENCE_MS = 180_000;

/** @param {(typeof BROWSERS)[number]} name */
export function launch(name = "chromium") {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = [name, `${name}-esr`].flatMap((file) => folders.map((folder) => join(folder, file))).find(existsSync);
  if (!executablePath) throw new Error(`${name} is not on the PATH`);
  const common = { executablePath, timeout: PATIENCE_MS, protocolTimeout: PATIENCE_MS, defaultViewport: { width: 1280, height: 720 } };
  if (name === "firefox") return puppeteer.launch({ ...common, browser: "firefox" });
  const args = ["--disable-gpu", "--disable-quic", "--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  return puppeteer.launch({ ...common, args });
}

/**
 * A page that adds to `problems` each error, each message and each request to the network.
 * @param {import("puppeteer-core").Browser | import("puppeteer-core").BrowserContext} browser
 * @param {string[]} problems
 */
export async function watchedPage(browser, problems) {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS / 3);
  page.on("pageerror", (error) => void problems.push(String(error instanceof Error ? error.stack : error)));
  page.on("console", (message) => void problems.push(message.text()));
  page.on("request", (request) => void (/^(file|blob|data|about):/.test(request.url()) || problems.push(`requested ${request.url()}`)));
  return page;
}

/**
 * @param {Page} page
 * @param {string} link A file, and perhaps a fragment.
 */
export async function open(page, link) {
  const [file, fragment] = link.split("#");
  await page.goto("about:blank");
  await page.goto(`${pathToFileURL(file)}${fragment ? `#${fragment}` : ""}`);
  await page.waitForSelector("body[data-ready]");
}

/**
 * @param {Page} page
 * @param {string} chord Such as `Shift+N`.
 */
export async function press(page, chord) {
  const keys = /** @type {import("puppeteer-core").KeyInput[]} */ (chord.split("+"));
  for (const key of keys) await page.keyboard.down(key);
  for (const key of keys.reverse()) await page.keyboard.up(key);
}

/**
 * Types over what a field holds, and presses Enter.
 * @param {Page} page
 * @param {string} selector
 * @param {string} text
 */
export async function enter(page, selector, text) {
  await page.focus(selector);
  await press(page, "Control+a");
  await page.keyboard.type(`${text}`);
  await press(page, "Enter");
}
