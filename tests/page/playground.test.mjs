// Uses the playground as a student would.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { enter, open, press } from "./browser.mjs";
import { compile, drop, focused, inBrowsers, playground, reaches, root, shows, step, text } from "./support.mjs";

const packed = (source) => deflateSync(source).toString("base64url");
const openSource = (page, source, more = "") => open(page, `${playground}#lesson=own&source=${packed(source)}${more}`);
const source = (page) => text(page, ".cm-line");

const SUM = `.global main
main: save %sp, -96, %sp
call sum
mov 9, %o0
ret
restore %o0, 0, %o0
sum: sav %sp, -92, %sp
subcc %i0, 1, %o0
be done
nop
call sum
nop
add %i0, %o0, %i0
done: ret
restore`;

async function retype(page, line, text) {
  await page.focus(".cm-content");
  await press(page, "Control+Home");
  for (let at = 1; at < line; at++) await press(page, "ArrowDown");
  await press(page, "Shift+End");
  await page.keyboard.type(text);
}

inBrowsers((test) => {
  test("by keyboard alone: type a recursion, mend it from the messages, watch it spill, and send a link", async (page) => {
    await open(page, playground);
    await shows(page, "#stack", "#0 main");
    await shows(page, "#lesson-title", "1. A call");
    for (let presses = 0; (await focused(page)) !== "cm-content cm-lineWrapping"; presses++) {
      assert.ok(presses < 40);
      await press(page, "Tab");
    }
    await press(page, "Control+a");
    await page.keyboard.type(SUM);
    await shows(page, "#problems", "Line 7 error");
    await shows(page, "#problems", "did you mean save?");
    await shows(page, ".cm-lintRange-error", "sav");
    await retype(page, 7, "sum: save %sp, -92, %sp");
    await shows(page, "#violations", "sp-misaligned");
    assert.equal(await text(page, ".explanation"), "");
    await press(page, "Escape");
    await press(page, "e");
    await shows(page, ".cm-line.wrong + .explanation", "sp-misaligned: ");
    await retype(page, 7, "sum: save %sp, -96, %sp");
    await page.waitForSelector("#violation-panel[hidden]");
    await press(page, "Escape");
    await press(page, "e");
    await shows(page, "#sentence", "window 0 was first spilled");
    await shows(page, "#ring", "just spilled");
    const [at, stack, typed] = [await step(page), await text(page, "#stack"), await source(page)];
    await page.focus("#link");
    await press(page, "Enter");
    await shows(page, "#notice", "link to this step");
    const fragment = await page.evaluate(() => location.hash);

    const context = await page.browser().createBrowserContext();
    const friend = await context.newPage();
    await open(friend, playground + fragment);
    assert.deepEqual([await step(friend), await text(friend, "#stack"), await source(friend)], [at, stack, typed]);
    await context.close();
    await press(page, "End");
    await shows(page, "#sentence", "Exited with status 45");

    await retype(page, 4, "mov 3, %o0");
    await page.reload();
    await shows(page, ".cm-line", "mov 3, %o0");
    await open(page, playground);
    await shows(page, ".cm-line", "mov 3, %o0");
  });

  test("every lesson ends as its scenario says", async (page) => {
    await open(page, playground);
    for (const file of readdirSync(join(root, "scenarios/lessons")).filter((it) => /^[^.]*\.json$/.test(it))) {
      const { steps } = JSON.parse(readFileSync(join(root, "scenarios/lessons", file)));
      await page.select("#lesson", file.replace(".json", ""));
      await shows(page, "#sentence", "has reached main");
      await shows(page, "#lesson-text", "Exercise");
      if (steps.some((it) => it.deoptimize)) {
        for (const step of [6, 7, 8, 9, 10, 11, 12, 13]) await page.click("#forward").then(() => reaches(page, step));
        await page.click("#deoptimize");
        await shows(page, "#stack", "just marked");
      }
      await page.click("#last");
      await shows(page, "#sentence", `Exited with status ${steps.findLast((it) => it.expect?.status !== undefined).expect.status}.`);
    }
  });

  test("input is asked for, m4 works, and breakpoints stop a run both ways", async (page) => {
    await open(page, `${playground}#lesson=own&breaks=36`);
    await page.click("#last");
    await shows(page, "#output", "n? ");
    await shows(page, "#sentence", "waits for input");
    const waiting = await step(page);
    assert.equal(await focused(page), "line");
    await enter(page, "#line", "5");
    await shows(page, ".cm-line.here", "done:");
    await shows(page, "#depth", "7 frames");
    await press(page, "End");
    await shows(page, "#depth", "6 frames");
    await press(page, "Shift+End");
    await shows(page, "#depth", "7 frames");
    await enter(page, "#step", waiting + 1);
    await shows(page, "#sentence", "it stored 5 at %fp-4");
    await page.focus(".cm-content");
    await press(page, "Control+End");
    await press(page, "ArrowUp");
    await press(page, "ArrowUp");
    await press(page, "F9");
    await press(page, "Control+Enter");
    await shows(page, "#output", "n? 5\n5! = 120\n");
  });

  test("an endless loop can be paused, and gone back through", async (page) => {
    await openSource(page, "_start: inc %l0\n ba _start\n nop\n");
    await page.click("#last");
    await page.waitForFunction(() => document.getElementById("step").valueAsNumber > 2e6);
    await shows(page, "#last", "Pause");
    await page.click("#last");
    await shows(page, "#last", "Run");
    await page.click("#decimal");
    for (const at of [(await step(page)) - 1, 1_234_567, 30]) {
      await enter(page, "#step", at);
      await page.waitForFunction((count) => document.querySelector("#register-16 .value").textContent === count, {}, String(Math.ceil(at / 3)));
    }
  });

  test("a recursion with no end overflows the stack, at its line", async (page) => {
    await openSource(page, ".global main\nmain: save %sp, -96, %sp\n call main\n nop\n ret\n restore\n");
    await page.click("#last");
    await shows(page, "#sentence", "cannot be spilled");
    await shows(page, ".explanation", "stack-overflow: ");
    await shows(page, "#stack", "older frames, which the page leaves out");
  });

  test("windows, the architecture, a register and a stack word can be changed", async (page) => {
    await open(page, `${playground}#lesson=4-spill&step=30`);
    await shows(page, "#event-spill", "3 spills");
    await page.select("#windows", "8");
    await shows(page, "#event-spill", "0 spills");
    await page.select("#windows", "4");
    await shows(page, "#event-spill", "3 spills");
    await page.click("#register-24");
    await enter(page, "#value", "nonsense");
    await shows(page, "#notice", "nonsense is no number");
    await enter(page, "#value", "0x10 + 5");
    await shows(page, "#register-24", "21");
    await page.click("#frame-2");
    await page.click(".frame.chosen .words .cell:nth-child(15)");
    await enter(page, "#value", "0x14");
    await shows(page, "#stack", "sp-misaligned");
    await page.waitForFunction(() => location.hash.includes("edits="));
    await page.click("#link");
    await shows(page, "#notice", "link");
    await open(page, playground + (await page.evaluate(() => location.hash)));
    await shows(page, "#stack", "sp-misaligned");
    await page.click("#forget-edits");
    await shows(page, "#stack", "#5 _start");
    await page.select("#arch", "v9");
    await shows(page, "#machine", "v9");
    await shows(page, "#violations", "frame");
  });

  test("a static executable can be dropped, and other files are refused", async (page) => {
    await open(page, playground);
    await drop(page, ["notes.pdf", "%PDF"]);
    await shows(page, "#notice", "notes.pdf cannot be opened");
    const program = readFileSync(compile("tests/programs/stepping.c", "dropped", "-O0"));
    await drop(page, ["cut", program.subarray(0, 200)]);
    await shows(page, "#problems", "cut: ");
    await drop(page, ["dropped", program], ["stepping.c", readFileSync(join(root, "tests/programs/stepping.c"))]);
    await shows(page, "#variables", "total=5");
    await shows(page, "#code .here", "{");
    await page.click("#last");
    await shows(page, "#sentence", "Exited with status");
    await drop(page, ["mine.S", "\ufeff.global main\r\nmain: retl ! é\r\n mov 7, %o0\r\n"]);
    await shows(page, ".cm-line", "retl ! é");
  });

  test("text from a guest or a link stays text, and a damaged link says so", async (page) => {
    const markup = "<img src=x onerror=console.log(1)></script><b id=made>";
    await openSource(page, `.global main\nmain: set text, %o0\ncall puts\nnop\ncall exit\nnop\n.data\ntext: .asciz "${markup}\\033"\n`, `&step=1e3&${markup.replaceAll("=", "-")}=1`);
    await shows(page, "#notice", "its step and <img src-x");
    await page.click("#last");
    await shows(page, "#output", `${markup}\\u{1b}`);
    await shows(page, "#variables", "<img src=x");
    await openSource(page, `.error "${markup}"`);
    await shows(page, "#problems", markup);
    await open(page, `${playground}#edits=${packed(JSON.stringify([[3, { word: { address: "0x10000", value: markup } }]]))}`);
    await shows(page, "#notice", markup);
    assert.equal(await page.$("#made, img[src=x]"), null);
    await open(page, `${playground}#step=999`);
    await shows(page, "#notice", "There is no step 999");
    await open(page, `${playground}#source=${packed("x".repeat(3e6))}`);
    await shows(page, "#notice", "its source could not be read");
  });
});
