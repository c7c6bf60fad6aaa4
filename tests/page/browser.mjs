// Opens pages from files in the Chromium on the PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = candidates.find(existsSync);
  if (!executablePath) throw new Error("chromium is not on the PATH");
  return chromium.launch({ executablePath });
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} link A file, and perhaps a fragment.
 */
export async function open(page, link) {
  const [file, fragment] = link.split("#");
  await page.goto(`${pathToFileURL(file)}#${fragment ?? ""}`);
  await page.waitForSelector("body[data-ready]");
}
