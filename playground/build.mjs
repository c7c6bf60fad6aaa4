// Usage: build.mjs MODULE.wasm OUTPUT.html
// Puts the page of `view`, the playground's own parts, the lessons and the module into one file.

import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { Marked } from "marked";

const MOST_BYTES = 5_000_000;
const root = fileURLToPath(new URL("..", import.meta.url));
const read = (/** @type {string} */ path) => readFileSync(join(root, path), "utf8").replaceAll("\r\n", "\n");

/** The manual's text, less its shell commands and its links, which lead nowhere from a page. */
const markdown = new Marked({
  renderer: {
    code: () => "",
    link({ tokens }) {
      return this.parser.parseInline(tokens);
    },
    image: ({ href, text }) => `<img alt="${text}" src="data:image/svg+xml;base64,${btoa(read(`docs/lessons/${href}`))}">`,
  },
});

const lessons = read("docs/lessons/README.md").split(/^## /m).slice(1).map((section) => {
  const [, title, name, text] = /^(.*)\n+Read \[`(.*?)\.s`\]\(.*?\)\.\s([^]*)/.exec(section) ?? [];
  if (!name) throw new Error(`a lesson does not begin by naming its program: ${section.slice(0, 40)}`);
  const scenario = JSON.parse(read(`scenarios/lessons/${name}.json`));
  const [windows = 8] = [scenario.machine?.windows].flat();
  const codeMap = scenario.code_map ? read(`scenarios/lessons/${scenario.code_map}`) : null;
  return { name, title, html: markdown.parse(text), source: read(`scenarios/lessons/${name}.s`), windows, codeMap };
});
const own = "Write what you like: it is assembled as you type, and this browser keeps it. A program begins at `main` and may call the C library, or at `_start` and makes its own system calls. m4 macros work too.";
lessons.push({ name: "own", title: "Your own program", html: markdown.parse(own), source: read("playground/web/own.s"), windows: 8, codeMap: null });

/**
 * The scripts of `view` share one scope, in which the bundle then runs.
 * @param {string} entry
 * @param {string[]} shared
 * @param {Record<string, string>} define
 */
async function bundle(entry, shared, define) {
  const banner = { js: `"use strict";\n${shared.map((name) => read(`view/src/page/${name}`)).join("\n")}` };
  const { outputFiles } = await build({ entryPoints: [join(root, "playground/web", entry)], bundle: true, minify: true, write: false, banner, define });
  return outputFiles[0].text;
}

/** The licence of each package in the bundle asks to go with it. */
function licences() {
  const { packages } = JSON.parse(read("package-lock.json"));
  const names = new Set(Object.keys(JSON.parse(read("package.json")).devDependencies).filter((name) => /^@(codemirror|lezer)\//.test(name)));
  for (const name of names) Object.keys(packages[`node_modules/${name}`].dependencies ?? {}).forEach((needed) => names.add(needed));
  const files = [...names].map((name) => `node_modules/${name}/LICENSE`).filter((file) => existsSync(join(root, file)));
  return `<!--\n${[...new Set(["LICENSE-MIT", ...files].map(read))].join("\n").replaceAll("--", "- -")}-->\n`;
}

const [module, output] = process.argv.slice(2);
const worker = await bundle("worker.mjs", ["moments.js", "motion.js"], {});
const drawing = readdirSync(join(root, "view/src/page")).filter((name) => name.endsWith(".js") && name !== "recorded.js").sort();
const script = await bundle("page.mjs", drawing, { LESSONS: JSON.stringify(lessons), WORKER_SOURCE: JSON.stringify(worker) });
const parts = [...read("playground/web/parts.html").matchAll(/^(<!-- [A-Z]+ -->)\n([^]*?)(?=^<!-- |$(?![^]))/gm)];
const fillings = new Map([
  ...parts.map(([, comment, part]) => /** @type {const} */ ([comment, part])),
  ["script-src 'unsafe-inline'", "script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:"],
  ["/* STYLE */", ["view/src/page/layout.css", "view/src/page/panels.css", "playground/web/playground.css"].map(read).join("")],
  ["/* RUN */", gzipSync(readFileSync(module), { level: 9 }).toString("base64")],
  ["/* SCRIPT */", script],
]);
let html = read("view/src/page/page.html");
for (const [place, filling] of fillings) {
  if (!html.includes(place)) throw new Error(`the page has no ${place}`);
  html = html.replace(place, () => filling);
}
const page = Buffer.from(html + licences());
if (page.length > MOST_BYTES) throw new Error(`the page would have ${page.length} bytes, and may have ${MOST_BYTES}`);
writeFileSync(output, page);
console.log(`Wrote ${output}: ${Math.round(page.length / 1000)} kB.`);
