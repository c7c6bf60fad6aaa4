// The playground's page. It draws with the scripts of `view`, from what the worker tells it.

import { startEditor } from "./editor.mjs";
import { extend, noTables } from "./runner.mjs";
import { MOST_SOURCE_BYTES, fragmentOf, keep, kept, lessonNamed, workOfFragment, workOn } from "./work.mjs";

/** The name under which the editor's text is assembled. */
const SOURCE_NAME = "program.s";
const MOST_FILE_BYTES = 64 << 20;
/** Browsers limit how often the address may change. */
const ADDRESS_DELAY_MS = 350;

const field = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));
const worker = new Worker(URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" })));
worker.postMessage({ packed: bytesOf(byId("run").textContent ?? "") });

let work = workOn(LESSONS[0]);
/** An executable that was opened, with any source files that came with it. */
let opened = /** @type {Files | null} */ (null);
/** @type {Run} */
let run = { ...noTables(), title: "", about: null, notes: [], misses: [], violations: [], output: new Uint8Array() };
/** @type {Showing | undefined} */
let showing;
/** @type {Extent} */
let extent = { first: 0, last: 0, limit: null };
/** How many loads the worker has yet to answer, and whether the text has changed since the last. */
let [loading, isEdited] = [0, false];
let [isBusy, isBroken, addressTimer] = [false, false, 0];
/** What is to be said once there is a picture. */
let pendingComplaint = "";
/** @type {Hex | null} */
let watchedMemory = null;
/** The input field was there in the last picture. */
let wasTyping = false;
/** Once there, the console stays, so that stepping back does not move the panels. */
let hasHadOutput = false;
/** The picture is that of an edit of the text, which must not scroll away from the cursor. */
let hasJustLoaded = false;

/** @param {Command} command */
function send(command) {
  if (isBroken && command.do !== "load") return complain("Mend the errors first.");
  worker.postMessage(command);
}

function watchBreakpoints() {
  work.breakpoints = editor.breakpoints();
  worker.postMessage({ watching: { lines: opened ? [] : work.breakpoints.map((line) => [SOURCE_NAME, line]) } });
}

/** Keeps the work for a reload, and soon in the address bar. */
function remember() {
  if (opened) return;
  keep("sessionStorage", "now", work);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(async () => history.replaceState(null, "", await fragmentOf(work)), ADDRESS_DELAY_MS);
}

/** Only what the reader has typed is a draft, so that opening a link costs nobody theirs. */
function keepDraft() {
  for (const name of [`draft ${work.lesson}`, "latest"]) keep("localStorage", name, { ...work, index: null, edits: [] });
}

/** @param {Partial<Work>} change */
function load(change) {
  work = { ...work, ...change };
  const { codeMap } = lessonNamed(work.lesson) ?? LESSONS[0];
  const encoded = (/** @type {string} */ text) => new TextEncoder().encode(text);
  /** @type {Files} */
  const files = opened ?? [[SOURCE_NAME, encoded(work.source)], ["map.json", encoded(codeMap ?? "")]];
  [loading, isEdited] = [loading + 1, false];
  watchBreakpoints();
  send({ do: "load", work, files, codeMaps: codeMap && !opened ? ["map.json"] : [] });
  for (const id of /** @type {const} */ (["lesson", "windows", "arch", "environment"])) field(id).value = String(work[id]);
  field("arch").disabled = opened !== null;
  byId("close").hidden = !opened;
  byId("lesson-panel").hidden = opened !== null;
  byId("reset").hidden = opened !== null || work.source === lessonNamed(work.lesson)?.source;
  remember();
}

/** @param {Work} next */
function open(next) {
  const lesson = lessonNamed(next.lesson) ?? LESSONS[0];
  opened = null;
  editor.open(next);
  // The markup is the manual's own.
  byId("lesson-text").innerHTML = lesson.html;
  byId("lesson-text").scrollTop = 0;
  byId("lesson-title").textContent = lesson.title;
  load({ ...next, source: editor.source() });
}

function sourceChanged() {
  work = { ...work, source: editor.source(), breakpoints: editor.breakpoints(), edits: [], index: null };
  keepDraft();
  remember();
  // However fast one types, only one load waits its turn.
  if (loading) isEdited = true;
  else load({});
}

/** @param {File[]} files */
async function openFiles(files) {
  const large = files.find((it) => it.size > MOST_FILE_BYTES);
  if (large) return complain(`${large.name} is larger than the limit of 64 MiB.`);
  /** @type {Files} */
  const read = await Promise.all(files.map(async (it) => [it.name, new Uint8Array(await it.arrayBuffer())]));
  const program = read.find(([, bytes]) => String.fromCharCode(...bytes.subarray(0, 4)) === "\x7fELF");
  const fresh = { input: "", hasInputEnded: false, edits: [], index: null };
  const isAssembly = read.length === 1 && /\.(s|asm|m|m4)$/i.test(read[0][0]);
  if (program || (opened && !isAssembly)) {
    opened = program ? [program, ...read.filter((it) => it !== program)] : [...(opened ?? []), ...read];
    return load(program ? fresh : {});
  }
  const [name, bytes] = read[0] ?? [];
  if (!bytes) return;
  if (!isAssembly || bytes.length > MOST_SOURCE_BYTES || bytes.includes(0)) {
    return complain(`${name} cannot be opened. Give one file of assembly or m4 in UTF-8, of up to 1 MiB, or a static SPARC executable with any of its source.`);
  }
  open({ ...(kept("localStorage", "draft own") ?? workOn(LESSONS[LESSONS.length - 1])), ...fresh, windows: work.windows });
  editor.replace(new TextDecoder().decode(bytes));
}

/** @param {Note[]} notes */
function showNotes(notes) {
  isBroken = notes.some((it) => it.severity === "error");
  const isInEditor = (/** @type {Note} */ it) => it.place?.[0] === SOURCE_NAME && !opened;
  editor.underline(notes.filter(isInEditor));
  const items = notes.map((note, nth) => {
    const where = isInEditor(note) ? button(`note-${nth}`, "link", () => editor.select(note), `Line ${note.place?.[1]}`) : (note.place?.join(":") ?? "");
    const hints = note.hints.map((hint) => element("p", "", ...prose(hint)));
    return element("li", note.severity, where, " ", element("b", "", `${note.severity}: `), ...prose(note.message), ...hints);
  });
  keepingFocus(() => redraw(byId("problems"), ...items));
  byId("problems").hidden = !notes.length;
  document.body.classList.toggle("broken-source", isBroken);
  if (!isBroken) return;
  editor.mark([], [], false);
  [byId("editor").hidden, byId("code").hidden] = [opened !== null, true];
  [byId("told").className, byId("executed").textContent] = ["fault", ""];
  byId("sentence").textContent = opened ? `${opened[0][0]} cannot be run.` : "The program cannot run yet. The messages under the editor say why.";
}

/** @param {Scene} scene */
function showSource(scene) {
  if (isBroken) return;
  const isEditing = !opened && !scene.choices.disassembles;
  [byId("editor").hidden, byId("code").hidden] = [!isEditing, isEditing];
  if (!isEditing) return showCode(scene);
  const { line, marks } = codeMarks(scene);
  const isOwn = (/** @type {Line | null} */ it) => it !== null && run.files[it[0]].name === SOURCE_NAME;
  const violations = run.violations.filter((it) => it.moment <= scene.index && isOwn(it.line));
  if (!isEdited) editor.mark(isOwn(line) ? marks : [], violations, scene.hasMoved ? !hasJustLoaded : true);
  redraw(byId("file"), "click a line's number for a breakpoint");
}

/** @param {Scene} scene */
function showConsole({ index }) {
  const waits = extent.limit === "input" && index === extent.last && !isBusy;
  showOutput(run.output, run.output.length);
  byId("input").hidden = !waits;
  byId("forget-input").hidden = !work.input && !work.hasInputEnded;
  byId("output-panel").hidden = !waits && !run.output.length && byId("forget-input").hidden && !hasHadOutput;
  hasHadOutput = !byId("output-panel").hidden;
  if (waits) byId("sentence").append(element("b", "", " The program waits for input: type it under the code."));
}

/** @param {Scene} scene */
function showEdit({ now, level, choices }) {
  const { cell } = choices;
  const frame = typeof cell === "object" && cell && now.frames[cell.level] ? now.depth - 1 - cell.level : null;
  const name = typeof cell === "object" && cell ? registerName(cell.number) : "";
  const target = typeof cell === "string" ? `the word at ${cell}` : frame !== null && `${name} of #${frame}`;
  byId("change").hidden = !target;
  byId("edit-hint").hidden = !!target;
  redraw(byId("target"), `Set ${target} to`);
  byId("change").onsubmit = (event) => {
    const { value } = field("value");
    event.preventDefault();
    send({ do: "edit", edit: typeof cell === "string" ? { word: { address: cell, value } } : { register: { frame: frame ?? 0, name, value } } });
    field("value").select();
  };
  const compiled = framesOf(now).filter((it) => it.frame.kind === "compiled" && it.frame.resume && !it.frame.deoptimized);
  const chosen = compiled.find((it) => it.level === level) ?? compiled.at(0);
  Object.assign(byId("deoptimize"), { hidden: !chosen, onclick: () => chosen && send({ do: "edit", edit: { deoptimize: { frame: now.depth - 1 - chosen.level } } }) });
  if (chosen) redraw(byId("deoptimize"), `Deoptimize ${frameTitle(now, chosen.level)}`);
  byId("forget-edits").hidden = !work.edits.length;
  if (choices.address !== watchedMemory) {
    worker.postMessage({ watching: { memory: (watchedMemory = choices.address) } });
    if (!isBusy && !isBroken) send({ do: "pause" });
  }
}

/** @param {Way} way */
function runOrPause(way) {
  send(isBusy ? { do: "pause" } : { do: "run", way });
}

const editor = startEditor(byId("editor"), {
  changed: sourceChanged,
  toggled: () => (watchBreakpoints(), remember()),
  keys: { Escape: () => byId("forward").focus(), "Mod-Enter": () => runOrPause(1), F10: () => byId("over").click(), F8: () => byId("forward").click() },
});

const page = startPage({
  seek: (index) => send({ do: "seek", index }),
  seekStep: (index) => (Number.isSafeInteger(index) && index >= 0 ? send({ do: "seek", index, isNamed: true }) : complain(`There is no step ${index}.`)),
  stepOf: (index) => index,
  step: (way) => send({ do: "step", way }),
  run: runOrPause,
  move: (motion, way, { level, scope, disassembles }) => send({ do: "move", motion, way, choices: { level, scope, disassembles } }),
  find: (kind, way) => send({ do: "find", kind, way }),
  panels: [showSource, showConsole, showEdit],
});

/** @param {MessageEvent<Update>} event */
worker.onmessage = ({ data: update }) => {
  if (update.notes) {
    loading = Math.max(0, loading - 1);
    if (!loading && isEdited) load({});
    if (loading) return;
    showNotes(update.notes);
    if (!isBroken) [run, hasHadOutput] = [{ ...run, ...noTables(), violations: [], output: new Uint8Array() }, false];
  }
  // All else is of a program that has been replaced.
  if (loading) return;
  const { tables, picture, chart = showing?.chart, audit } = update;
  [extent, isBusy] = [update.extent ?? extent, update.isBusy ?? isBusy];
  if (tables) extend(run, tables);
  if (picture) {
    const [from, bytes] = picture.output;
    if (bytes.length || from !== run.output.length) {
      const output = new Uint8Array(from + bytes.length);
      output.set(run.output.subarray(0, from));
      output.set(bytes, from);
      run.output = output;
    }
    run.notes = picture.notes;
    if (!isBusy) {
      work = { ...work, index: picture.index === extent.first ? null : picture.index, edits: update.edits ?? [] };
      remember();
    }
  }
  if (audit) {
    run.violations = audit.violations;
    byId("checked").textContent = audit.checked === null ? "" : `Checked to step ${GROUPED.format(audit.checked)}`;
  }
  const moment = picture ?? showing;
  if (moment && chart && !isBroken && (picture || update.chart)) {
    const hasVariables = moment.now.globals.length > 0 || (opened?.length ?? 0) > 1 || framesOf(moment.now).some((it) => it.frame.variables);
    const isLast = moment.index === extent.last && extent.limit !== null;
    hasJustLoaded = byId("editor").contains(document.activeElement) && moment.index === extent.first;
    page.show((showing = { ...moment, run, chart, isLast, hasVariables }), picture?.hasMoved ?? false);
    byId("steps").textContent = extent.limit && extent.limit !== "input" ? `of ${extent.last - Number(extent.limit === "fault")}` : "";
    byId("machine").textContent = `${opened ? `${opened[0][0]}, ` : ""}${moment.now.arch}`;
    if (picture?.hasMoved && !byId("input").hidden) field("line").focus();
    if (picture && byId("input").hidden && document.activeElement === document.body && wasTyping) byId("last").focus();
    wasTyping = !byId("input").hidden;
  }
  redraw(byId("last"), isBusy ? "Pause" : "Run");
  document.body.toggleAttribute("data-busy", isBusy);
  if (!isBusy && (picture || isBroken)) document.body.dataset.ready = "";
  if (update.complaint || (pendingComplaint && !isBusy && (picture || isBroken))) {
    complain([pendingComplaint, update.complaint].join(" ").trim());
    pendingComplaint = "";
  }
};

/** @param {boolean} ends */
function giveInput(ends) {
  const { value } = field("line");
  const text = ends && !value ? "" : `${value}\n`;
  field("line").value = "";
  work = { ...work, input: work.input + text, hasInputEnded: ends };
  send({ do: "input", text, ends });
}

async function followLink() {
  const { work, unread } = await workOfFragment(location.hash);
  const names = unread.map((name) => `\`${name.slice(0, 20).replaceAll("`", "")}\``).slice(0, 4);
  if (names.length) pendingComplaint = `The link is damaged, or was cut short: its ${names.join(" and ")} could not be read.`;
  open(work);
}

async function copyLink() {
  if (opened) return complain("A link cannot carry an executable.");
  history.replaceState(null, "", await fragmentOf(work));
  const isCopied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  const reach = location.protocol === "file:" ? " It names a file on this computer: others add what follows `#` to their own copy." : "";
  complain(`${isCopied ? "The link to this step is copied." : "The address bar has the link to this step."}${reach}`);
}

byId("lesson").append(...LESSONS.map(({ name, title }) => new Option(title, name)));
byId("windows").append(...Array.from({ length: 30 }, (_, nth) => new Option(String(nth + 3))));
byId("lesson").onchange = () => {
  const { value } = field("lesson");
  open(kept("localStorage", `draft ${value}`) ?? workOn(lessonNamed(value) ?? LESSONS[0]));
};
byId("windows").onchange = () => load({ windows: Number(field("windows").value) });
byId("arch").onchange = () => load({ arch: field("arch").value, edits: [], index: null });
byId("environment").onchange = () => load({ environment: field("environment").value, edits: [], index: null });
byId("reset").onclick = () => (editor.replace(lessonNamed(work.lesson)?.source ?? ""), byId("lesson").focus());
byId("close").onclick = () => (open({ ...work, input: "", hasInputEnded: false, edits: [], index: null }), byId("choose").focus());
byId("forget-edits").onclick = () => (load({ edits: [] }), byId("forward").focus());
byId("forget-input").onclick = () => (load({ input: "", hasInputEnded: false, edits: [], index: null }), byId("last").focus());
byId("input").onsubmit = (event) => (event.preventDefault(), giveInput(false));
byId("end-input").onclick = () => giveInput(true);
byId("link").onclick = copyLink;
byId("choose").onclick = () => byId("files").click();
byId("files").onchange = () => openFiles([...(field("files").files ?? [])]).finally(() => (field("files").value = ""));
// Before the editor's own handlers, which would paste a file's bytes.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (type === "drop") openFiles([...event.dataTransfer.files]);
  }, true);
}
Object.assign(byId("last"), { ariaLabel: null, title: "Run to a breakpoint, or pause (End). With Shift, backwards." });
document.title = "sparcwalk playground";
window.onhashchange = followLink;

const isReload = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0])?.type === "reload";
const earlier = isReload ? kept("sessionStorage", "now") : location.hash ? null : kept("localStorage", "latest");
if (earlier) open(earlier);
else followLink();
