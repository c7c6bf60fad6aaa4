// What the tests of both pages share. They need `cargo build` and `scripts/playground --for-tests` first.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, describe, test } from "node:test";
import { BROWSERS, launch, watchedPage } from "./browser.mjs";

export const root = resolve(import.meta.dirname, "../..");
export const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
export const playground = join(target, "playground.html");
export const sparcwalk = join(target, "debug/sparcwalk");
export const folder = mkdtempSync(join(tmpdir(), "sparcwalk-page-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const compileModule = () => WebAssembly.compile(readFileSync(join(target, "replay.wasm")));

export function compile(source, name, ...flags) {
  execFileSync("sparc64-linux-gnu-gcc", ["-g", "-static", "-w", ...flags, resolve(root, source), "-o", join(folder, name)]);
  return join(folder, name);
}

export function view(name, ...options) {
  const made = spawnSync(sparcwalk, ["view", "-o", join(folder, name), ...options], { cwd: root, encoding: "utf8" });
  assert.ok(made.status === 0 || made.status === 1, made.stderr ?? made.error);
  return join(folder, name);
}

/** Declares tests that each get a page with empty storage, and fail on any error or request. */
export function inBrowsers(declare, browsers = BROWSERS) {
  for (const name of browsers.filter((it) => it === (process.env.ONLY_BROWSER ?? it))) {
    describe(name, () => {
      let browser;
      before(async () => (browser = await launch(name)));
      after(() => browser.close());
      declare((title, body) =>
        test(title, async () => {
          const [context, problems] = [await browser.createBrowserContext(), []];
          try {
            await body(await watchedPage(context, problems));
          } finally {
            await context.close();
            assert.deepEqual(problems, []);
          }
        }),
      );
    });
  }
}

export const text = (page, selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent).join("\n"));
export const step = (page) => page.$eval("#step", (it) => it.valueAsNumber);
export const focused = (page) => page.evaluate(() => document.activeElement.id || document.activeElement.className || document.activeElement.tagName);

/** Waits until an element that is drawn shows this text. */
export async function shows(page, selector, part) {
  const holds = (selector, part) => [...document.querySelectorAll(selector)].some((it) => it.checkVisibility() && it.textContent.includes(part));
  await page.waitForFunction(holds, { timeout: 30_000, polling: 20 }, selector, part).catch(async () => {
    assert.fail(`${selector} does not show ${JSON.stringify(part)}, but ${JSON.stringify(await text(page, selector))}`);
  });
}

export async function reaches(page, wanted) {
  const holds = (wanted) => document.getElementById("step").valueAsNumber === wanted && !document.body.hasAttribute("data-busy");
  await page.waitForFunction(holds, { timeout: 30_000, polling: 20 }, wanted).catch(async () => assert.equal(await step(page), wanted));
}

/** Drops files on the page, each a name and its bytes. */
export async function drop(page, ...files) {
  const packed = files.map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]);
  await page.evaluate((files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, base64] of files) dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))], name));
    document.querySelector("main").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, packed);
}
