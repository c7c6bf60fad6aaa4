// Usage: measure.mjs PLAYGROUND PAGE...
// Prints the playground's four figures, each the median of several tries, and fails if one misses
// its aim. Then gives the size of each page of `view`, and what it takes to open and to show a step.

import { statSync } from "node:fs";
import { basename } from "node:path";
import { deflateSync } from "node:zlib";
import { launch, open, watchedPage } from "./browser.mjs";

const STEPS = 300;
/** fib(30) by recursion: 24 million instructions, with calls, spills and fills. */
const WORKLOAD = `
        .global main
main:   save    %sp, -96, %sp
        call    fib
         mov    30, %o0
        ret
         restore %o0, 0, %o0
fib:    save    %sp, -96, %sp
        cmp     %i0, 2
        bl      done
         nop
        call    fib
         sub    %i0, 1, %o0
        mov     %o0, %l0
        call    fib
         sub    %i0, 2, %o0
        add     %l0, %o0, %i0
done:   ret
         restore
`;

const median = (/** @type {number[]} */ values) => values.sort((one, other) => one - other)[values.length >> 1];
const kilobytes = (/** @type {string} */ file) => `${Math.round(statSync(file).size / 1000)} kB`;

/**
 * Runs in the page. Gives the time from each of some clicks or keystrokes until its picture is laid out.
 * @param {string} control A button's id, or `editor`.
 * @param {number} count
 */
async function timePictures(control, count) {
  const times = [];
  for (let nth = 0; nth < count; nth++) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, control === "editor" ? 50 : 0)));
    const drawn = new Promise((resolve) => {
      const observer = new MutationObserver(() => document.body.hasAttribute("data-busy") || resolve(observer.disconnect()));
      observer.observe(/** @type {Element} */ (document.getElementById("forward")), { attributes: true });
    });
    const start = performance.now();
    if (control === "editor") document.execCommand("insertText", false, "\t");
    else document.getElementById(control)?.click();
    await drawn;
    document.body.getBoundingClientRect();
    times.push(performance.now() - start);
  }
  return times;
}

const [playground, ...recorded] = process.argv.slice(2);
const browser = await launch();
/** @type {string[]} */
const problems = [];
const openings = [];
for (let nth = 0; nth < 5; nth++) {
  const context = await browser.createBrowserContext();
  const page = await watchedPage(context, problems);
  await open(page, playground);
  openings.push(await page.evaluate(() => performance.now()));
  await context.close();
}

const page = await watchedPage(browser, problems);
await open(page, `${playground}#lesson=own&source=${deflateSync(WORKLOAD).toString("base64url")}`);
await page.focus(".cm-content");
const edit = median(await page.evaluate(timePictures, "editor", 21));
await page.focus("#forward");
const step = median(await page.evaluate(timePictures, "forward", STEPS));
const [runTime] = await page.evaluate(timePictures, "last", 1);
const instructions = await page.$eval("input#step", (it) => it.valueAsNumber);
const checking = performance.now();
await page.waitForSelector("#checked:empty");
const checkTime = runTime + performance.now() - checking;
const back = median(await page.evaluate(timePictures, "back", STEPS));

console.log(`${basename(playground)}: ${kilobytes(playground)}`);
for (const [what, figure, aim] of /** @type {const} */ ([
  ["ms to open", median(openings), 1000],
  ["ms from an edit to its picture", edit, 100],
  ["ms for a step", step, 16],
  [`ms for a step back, after ${instructions} instructions`, back, 16],
  ["million instructions a second", instructions / runTime / 1000, -20],
])) {
  const isMet = aim > 0 ? figure <= aim : figure >= -aim;
  console.log(`  ${figure.toFixed(1)} ${what} (${isMet ? "meets" : "MISSES"} the aim of ${Math.abs(aim)})`);
  if (!isMet) process.exitCode = 1;
}
console.log(`  ${(instructions / checkTime / 1000).toFixed(1)} million a second until the checks have caught up`);

for (const file of recorded) {
  await open(page, file);
  const opening = await page.evaluate(() => performance.now());
  await page.$eval("input#slider", (it) => ((it.valueAsNumber = Number(it.max) / 2), it.dispatchEvent(new Event("input"))));
  const step = median(await page.evaluate(timePictures, "forward", STEPS));
  console.log(`${basename(file)}: ${kilobytes(file)}, ${opening.toFixed(0)} ms to open, ${step.toFixed(1)} ms a step`);
}
await browser.close();
if (problems.length) throw new Error(problems.join("\n"));
