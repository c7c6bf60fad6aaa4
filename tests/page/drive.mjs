// Usage: drive.mjs ACTION...
// Acts as a reader would, and prints what the page shows at each `look`, as JSON.
//
//   open=FILE#FRAGMENT   size=WIDTHxHEIGHT   press=KEY   click=SELECTOR   type=STEP
//   await=#FRAGMENT   look   look-inside

import { enter, launch, open, press, watchedPage } from "./browser.mjs";

/**
 * Runs in the page, and reads only what is drawn.
 * @param {boolean} opensFrames
 */
function look(opensFrames) {
  /** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
  const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
  /** @type {(selector: string, within?: ParentNode) => string} */
  const text = (selector, within) => all(selector, within).map((it) => it.textContent).join("\n");
  const root = document.documentElement;
  const isNamed = (/** @type {HTMLElement} */ it) => it.ariaLabel || it.textContent || it.closest("label");
  const seen = {
    step: /** @type {HTMLInputElement} */ (all("#step")[0]).valueAsNumber,
    title: text("#title"),
    sentence: text("#sentence"),
    next: text("#next"),
    code: text("#code"),
    marks: Object.fromEntries(all("#code [data-mark]").map((row) => [row.dataset.mark, text(".text", row).trim()])),
    ring: all("#ring g").map((it) => ["current", "live", "invalid"].find((state) => it.classList.contains(state)) ?? "free"),
    path: text("#path"),
    picked: all(".cell.picked .key").map((it) => it.textContent),
    stack: text("#stack"),
    variables: text("#variables"),
    pane: text(".pane:not([hidden])"),
    heap: text("#heap"),
    changed: text(".changed"),
    events: text("#totals button"),
    moved: all("#ring .moved").length,
    notice: text("#notice"),
    output: text("#output"),
    violations: text("#violations .now"),
    notes: text("#notes"),
    scrolls: [root.scrollWidth > root.clientWidth, root.scrollHeight > root.clientHeight],
    unnamed: all("button, input").filter((it) => !isNamed(it)).length,
  };
  const frames = all(".frame").map((_, index) => {
    const frame = () => all(".frame")[index];
    const heading = { title: text(".heading b", frame()), tags: text(".tag", frame()) };
    if (!opensFrames) return heading;
    while (!frame().matches(".chosen:has(.facts)")) all(".heading", frame())[0].click();
    const registers = all("#registers .cell").map((it) => [text(".key", it), text(".value", it)]);
    const slots = all("[data-address]", frame()).map((it) => [it.dataset.address, text(".value", it), !!it.closest(".stale")]);
    const inside = { facts: text(".facts", frame()), registers: Object.fromEntries(registers), slots, text: frame().textContent, variables: text("#variables") };
    all(".heading", frame())[0].click();
    return { ...heading, ...inside };
  });
  return { ...seen, frames };
}

const browser = await launch();
/** @type {string[]} */
const problems = [];
const page = await watchedPage(browser, problems);

const looks = [];
for (const action of process.argv.slice(2)) {
  const [verb, argument] = action.split(/=(.*)/);
  if (verb === "open") {
    await open(page, argument);
  } else if (verb === "size") {
    const [width, height] = argument.split("x").map(Number);
    await page.setViewport({ width, height });
  } else if (verb === "press") {
    await press(page, argument);
  } else if (verb === "click") {
    await page.click(argument);
  } else if (verb === "type") {
    await enter(page, "#step", argument);
  } else if (verb === "await") {
    await page.waitForFunction((hash) => location.hash === hash, {}, argument);
  } else {
    looks.push(await page.evaluate(look, verb === "look-inside"));
  }
}
await browser.close();
if (problems.length) throw new Error(problems.join("\n"));
console.log(JSON.stringify(looks));
