// Holds stepping by lines, in both pages, to the stops of GDB.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { test } from "node:test";
import { runInThisContext } from "node:vm";
import { inflateSync } from "node:zlib";
import { startEngine } from "../../playground/web/engine.mjs";
import { Runner } from "../../playground/web/runner.mjs";
import { enter, open, press } from "./browser.mjs";
import { compile, compileModule, inBrowsers, root, shows, sparcwalk, step, text, view } from "./support.mjs";

// The pages' own scripts, run here without a browser for speed.
for (const name of ["moments.js", "motion.js"]) runInThisContext(readFileSync(join(root, "view/src/page", name), "utf8"));

/** These two let any other program be tried. */
const SOURCE = resolve(root, process.env.STEPPING_SOURCE ?? "tests/programs/stepping.c");
const BUILDS = (process.env.STEPPING_BUILDS ?? "-O0 -m64,-O2 -m64,-O2 -m32").split(",").map((flags) => flags.split(" "));
const MOTIONS = { step: "into", next: "over", finish: "out" };
const MOST_STOPS = 150;
/** Each is repeated until `main` returns. */
const PLANS = [["step"], ["next"], ["step", "step", "next"], ["step", "next", "step", "step", "step", "finish"]];

/** Each stop's command, pc, line and function. `finish` is taken for `next` in `main`. */
async function stopsOfGdb(program, plan) {
  // On QEMU, GDB cannot see the callers whose windows are live.
  const server = spawn(sparcwalk, ["debug", program, "--port", "0"], { stdio: ["ignore", "ignore", "pipe"] });
  let greeting = "";
  while (!greeting.includes("\n")) greeting += await once(server.stderr, "data");
  const script = `
for nth in range(${MOST_STOPS}):
    command = ${JSON.stringify(plan)}[nth % ${plan.length}]
    command = "next" if command == "finish" and gdb.newest_frame().name() == "main" else command
    gdb.execute(command, to_string=True)
    if not gdb.selected_inferior().pid: break
    frame = gdb.newest_frame()
    if not frame.find_sal().symtab: break
    print("STOP", command, hex(frame.pc()), frame.find_sal().line, frame.name())`;
  const commands = [/target remote .*/.exec(greeting)[0], "break *main", "continue", "delete", `python exec(${JSON.stringify(script)})`, "kill"];
  const { stdout, stderr, error } = spawnSync("gdb-multiarch", ["-nx", "-batch", program, ...commands.flatMap((it) => ["-ex", it])], { encoding: "utf8", stdio: "pipe" });
  server.kill();
  assert.ok(!error && !stderr.includes("Error"), error ?? stderr);
  return [...stdout.matchAll(/^STOP (.*)/gm)].map((it) => it[1]);
}

/** Each gives a function that makes a motion, or with none goes to the start. */
const PAGES = {
  recorded(program) {
    const html = readFileSync(view("stepping.html", program, "--to", "exit", "--steps", "20000", "--allow", join(SOURCE, "..")), "utf8");
    const [head, ...patches] = inflateSync(Buffer.from(/text\/plain">(.*?)</.exec(html)[1], "base64")).toString().trimEnd().split("\n");
    const [tables, moments] = [JSON.parse(head)[1], momentsAfter(BLANK_MOMENT, patches)];
    let at;
    return (motion, way) => {
      at = motion ? stopAmong(tables, moments, at.index, motion, way, choicesAt(at)) : { index: 0, scope: 0 };
      return described(tables, moments[at.index], at);
    };
  },

  async playground(program) {
    const ask = await startEngine(await compileModule());
    ask("hold", "program", readFileSync(program));
    ask("hold", basename(SOURCE), readFileSync(SOURCE));
    ask("load", { file: "program", arch: null, windows: 8, environment: "linux", code_maps: [] });
    const runner = new Runner(ask, { lines: [], memory: null }, () => {});
    runner.preview(0);
    return (motion, way) => {
      const travel = runner.travel(motion ? { do: "move", motion, way, choices: choicesAt(runner.at) } : { do: "seek", index: 0 });
      let result;
      while (!(result = travel.next()).done);
      runner.show(result.value);
      return described(runner.tables, runner.now, runner.at);
    };
  },
};

const choicesAt = ({ scope }) => ({ level: null, scope, disassembles: false });

function described(tables, now, { scope }) {
  const frame = now.frames[now.depth - 1];
  const name = (frame.inlined?.[scope] ?? frame).function.replace(/\..*/, "");
  return `${now.pc} ${lineOf(spotOf(tables, now, now.depth - 1), scope)?.[1]} ${name}`;
}

for (const flags of BUILDS) {
  test(`${flags.join(" ")}: both pages stop where GDB does`, async (context) => {
    const program = compile(SOURCE, `program${flags.join("")}`, ...flags);
    const expected = await Promise.all(PLANS.map((plan) => stopsOfGdb(program, plan)));
    context.diagnostic(`${expected.flat().length} stops`);
    assert.ok(expected[0].length > 10, "GDB has made few stops");
    for (const [name, start] of Object.entries(PAGES)) {
      const move = await start(program);
      for (const stops of expected) {
        assert.ok(stops.length > 0, stops.join("\n"));
        move();
        const commands = stops.map((it) => it.split(" ")[0]);
        const found = commands.map((command, nth) => {
          const stop = move(MOTIONS[command], 1);
          assert.equal(`${command} ${stop}`, stops[nth], `${name}: ${command} ${stop} is not the last of ${stops.slice(0, nth + 1).slice(-4).join(", ")}`);
          return stop;
        });
        // Optimised code has no one order of lines to go back in.
        if (new Set(commands).size > 1 || !flags.includes("-O0")) continue;
        assert.deepEqual(commands.slice(1).map((command) => move(MOTIONS[command], -1)), found.slice(0, -1).reverse(), name);
      }
    }
  });
}

inBrowsers((test) => {
  test("over and out act on the picked frame, whose variables stay in view while the page stays still", async (page) => {
    const program = compile("tests/programs/stepping.c", "picked", "-O0");
    await open(page, view("picked.html", program, "--from", "stepping.c:36", "--steps", "1"));
    const first = await step(page);
    await open(page, `${view("picked.html", program, "--to", "exit")}#step=${first}`);
    const places = () => page.$$eval("section, .heading", (all) => all.map((it) => it.getBoundingClientRect().top).slice(0, 10));
    const headings = await page.$$(".heading");
    await headings[2].scrollIntoView();
    const before = [await places(), (await headings[2].boundingBox()).y];
    await headings[2].click();
    assert.deepEqual([await places(), (await headings[2].boundingBox()).y], before);
    await shows(page, "#variables", "n=2");
    await press(page, "n");
    assert.deepEqual([await text(page, "#code .here .gutter"), await text(page, "#scope")], ["38", "of #0 depth"]);
    await shows(page, "#variables", "n=2");
    await enter(page, "#step", first);
    await press(page, "u");
    await press(page, "o");
    assert.equal(await text(page, "#code .here .gutter"), "37");
    await shows(page, "#variables", "n=2");
    await page.click("#out-back");
    await shows(page, "#next", "call depth");
    await shows(page, "#scope", "main");
  });
}, ["chromium"]);
