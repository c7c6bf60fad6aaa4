// Both pages, light and dark, wide and at a phone's width.

import assert from "node:assert/strict";
import { enter, open, press } from "./browser.mjs";
import { compile, focused, inBrowsers, playground, reaches, shows, step, text, view } from "./support.mjs";

const smash = view("smash.html", "scenarios/lessons/7-smash.s", "--windows", "3");
const program = view("c.html", compile("tests/programs/stepping.c", "program", "-O2"), "--to", "exit");

/** Runs in the page. Lists text below WCAG's 4.5:1, controls with no name, and what is out of reach. */
function faults() {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const linear = (value) => (value <= 10 ? value / 3294 : (value / 269 + 0.052) ** 2.4);
  const luminance = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b);
  const background = (it) => (channels(getComputedStyle(it).backgroundColor)[3] === 0 ? background(it.parentElement) : channels(getComputedStyle(it).backgroundColor));
  const found = [];
  for (const it of document.querySelectorAll("body *:not(script, svg *, option)")) {
    if (!it.checkVisibility({ visibilityProperty: true })) continue;
    const own = [...it.childNodes].some((node) => node instanceof Text && node.data.trim());
    const [dark, light] = [channels(getComputedStyle(it).color), background(it)].map(luminance).sort((one, other) => one - other);
    if (own && (light + 0.05) / (dark + 0.05) < 4.5) found.push(`contrast of ${it.outerHTML.slice(0, 80)}`);
    if (own && it.textContent.includes("`") && !it.closest("#code, #editor, #memory")) found.push(`backticks in ${it.textContent}`);
    if (!it.matches("button, input, select")) continue;
    if (!(it.ariaLabel || it.textContent || it.closest("label"))) found.push(`no name for ${it.id}`);
    const { left, right } = it.getBoundingClientRect();
    if (left < 0 || right > innerWidth + 1) found.push(`${it.id} is off the page`);
  }
  if (document.documentElement.scrollWidth > innerWidth) found.push("the page scrolls sideways");
  return found;
}

inBrowsers((test) => {
  test("text has contrast, and controls have names and fit", async (page) => {
    for (const link of [`${smash}#step=30`, program, `${playground}#lesson=7-smash&step=30`]) {
      await open(page, link);
      await page.click("#register-24");
      for (const viewport of [{ width: 1280, height: 720 }, { width: 360, height: 640 }]) {
        await page.setViewport(viewport);
        for (const tab of ["floats", "memory", "ring"]) {
          await page.$eval(`#${tab}-tab`, (it) => it.click());
          for (const _ of ["one theme", "the other"]) {
            await press(page, "t");
            assert.deepEqual(await page.evaluate(faults), [], `${link}, ${viewport.width} wide, ${tab}`);
          }
        }
      }
      await page.setViewport({ width: 1280, height: 720 });
    }
  });

  test("Tab reaches every control, and the focus outlives a frame", async (page) => {
    for (const link of [`${smash}#step=11`, `${playground}#lesson=7-smash&step=11`]) {
      await open(page, link);
      const wanted = await page.$$eval("button, input, select", (all) => all.filter((it) => it.checkVisibility()).map((it) => it.id));
      await page.evaluate(() => addEventListener("focusin", (event) => (window.reached ??= []).push(event.target.id)));
      await page.focus("#first");
      for (let presses = 0; (await focused(page)) !== "slider"; presses++) {
        assert.ok(presses < 300);
        // The editor keeps Tab for itself, and is passed with Ctrl+M, as in other editors.
        if ((await focused(page)).includes("cm-content")) await press(page, "Control+m");
        await press(page, "Tab");
      }
      const reached = await page.evaluate(() => window.reached);
      assert.deepEqual(wanted.filter((id) => !reached.includes(id)), []);
      await page.focus("#frame-1");
      await press(page, "ArrowRight");
      await reaches(page, 12);
      assert.equal(await focused(page), "frame-1");
      await page.focus("#frame-2");
      await press(page, "Home");
      await reaches(page, 5);
      assert.equal(await focused(page), "stack");
    }
  });

  test("a recorded page has floats, globals and memory, and refuses a step that it lacks", async (page) => {
    await open(page, `${program}#step=1e3`);
    await shows(page, "#notice", "There is no #step=1e3 here");
    const first = await step(page);
    await enter(page, "#step", 99999999);
    await shows(page, "#notice", "There is no #step=99999999 here");
    assert.equal(await step(page), first);
    await shows(page, "#variables", 'word="window"');
    await page.click("#memory-tab");
    await enter(page, "#address", "word");
    await shows(page, "#memory", "77696e64 6f770000");
    await page.focus("#forward");
    await press(page, "End");
    const [, scale] = /scale=([\d.]+)/.exec(await text(page, "#variables"));
    assert.notEqual(scale, "1.5");
    await page.click("#floats-tab");
    await shows(page, "#floats-pane .value", String(Number(scale)));
    await press(page, "Shift+X");
    assert.match(await text(page, "#register-14 .value"), /^\d{9,}$/);
  });
});
