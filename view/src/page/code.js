// The source, or the instructions, around the pc.

/** A long file is drawn this many lines at a time, with as many again on each side. */
const LINES_AT_A_TIME = 150;

/** What the panel holds now, and its rows by line number or address. */
let drawnCode = { key: "", rows: /** @type {Map<number | Hex, HTMLElement>} */ (new Map()) };

/**
 * @param {string} gutter
 * @param {string} text
 */
function codeRow(gutter, text) {
  // The indent of a wrapped line would move the browser's own tab stops.
  text = text.split("\t").reduce((left, right) => left + " ".repeat(8 - (left.length % 8)) + right);
  // An assembly comment moves up to its instruction, and wraps as a whole if it must.
  const [, code, comment] = /^(.*?\S) {2,}(!.*)$/.exec(text) ?? [];
  const parts = comment ? [`${code}  `, element("span", "comment", comment)] : [text];
  return element("div", "row", element("span", "gutter", gutter), element("span", "text", ...parts));
}

/**
 * @param {Run} run
 * @param {Line} line
 */
function drawSource(run, [file, line]) {
  const first = Math.max(0, Math.floor(line / LINES_AT_A_TIME) - 1) * LINES_AT_A_TIME;
  const key = `${file}:${first}`;
  if (drawnCode.key === key) return;
  const lines = run.files[file].lines.slice(first, first + 3 * LINES_AT_A_TIME);
  const numbered = lines.map((text, index) => ({ text, number: first + index + 1 }));
  drawnCode = { key, rows: new Map(numbered.map((it) => [it.number, codeRow(String(it.number), it.text)])) };
  byId("code").replaceChildren(...drawnCode.rows.values());
}

/**
 * @param {Moment} now
 * @param {Row[]} rows
 */
function drawInstructions(now, rows) {
  const key = now.code.join();
  if (drawnCode.key === key) return;
  drawnCode = { key, rows: new Map() };
  const drawn = rows.flatMap(([address, label, text]) => {
    const row = codeRow(` ${address.slice(2)}`, text);
    drawnCode.rows.set(address, row);
    return label === null ? [row] : [element("div", "row label", `${label}:`), row];
  });
  byId("code").replaceChildren(...drawn);
}

/**
 * The frame whose source is shown. A built-in routine is a leaf with no source, so the line that
 * called it stays in sight, as does that of managed code while its runtime works.
 * @param {Scene} scene
 */
function sourceLevel({ run, now, level, choices }) {
  if (now.managed && choices.level === null) return framesOf(now).find((it) => spotOf(run, now, it.level).line)?.level ?? level;
  const isInLeaf = level === now.depth - 1 && !spotOf(run, now, level).line && now.frames[level]?.kind === "leaf";
  return isInLeaf && spotOf(run, now, level - 1).line ? level - 1 : level;
}

/**
 * The line to show, unless the instructions are, and what to mark.
 * @param {Scene} scene
 */
function codeMarks(scene) {
  const { run, now, before, choices } = scene;
  const [level, top] = [sourceLevel(scene), now.depth - 1];
  const rows = now.code.flatMap((block) => run.blocks[block]);
  const rowAt = (/** @type {Hex | null} */ pc) => rows.find(([address]) => address === pc);
  const callLine = level < top ? lineOf(spotOf(run, now, level), level === scene.level ? choices.scope : 0) : null;
  const ownLine = lineOf(spotOf(run, now, top), level === top ? choices.scope : 0) ?? rowAt(now.pc)?.[3];
  const line = choices.disassembles ? null : (callLine ?? ownLine ?? null);
  /** @type {CodeMark[]} */
  const marks = [];
  /** @type {(other: Line | null | undefined, pc: Hex | null, kind: CodeMark["kind"], label: string) => void} */
  const mark = (other, pc, kind, label) => {
    const key = line ? other?.[0] === line[0] && other[1] : pc;
    if (key) marks.push({ key, kind, label });
  };
  const state = now.cause === "exit" ? "exited" : now.cause === "fault" ? "stopped" : "next";
  if (line && callLine) {
    mark(callLine, null, "here", now.cause === "exit" ? state : `#${top - level} waits here`);
  } else {
    const slot = plus(now.pc ?? "0", 4);
    // In compiled code a delay slot is the compiler's business.
    const tellsSlots = !line || !spotOf(run, now, top).function;
    if (now.executed) mark(spotOf(run, before, before.depth - 1).line, before.pc, "past", "ran");
    if (now.delay_slot === "next" && tellsSlots) mark(rowAt(slot)?.[3], slot, "beside", "delay slot");
    mark(ownLine, now.pc, "here", now.delay_slot === "here" && tellsSlots ? `${state}: delay slot` : state);
  }
  const instruction = element("code", "", rowAt(now.pc)?.[2] ?? "(no code is here)");
  redraw(byId("next"), element("span", "faint", `pc ${now.pc ?? "unknown"} `), instruction);
  return { line, rows, marks };
}

/** @param {Scene} scene */
function showCode(scene) {
  const { run, now, index } = scene;
  const { line, rows, marks } = codeMarks(scene);
  if (line) drawSource(run, line);
  else drawInstructions(now, rows);
  redraw(byId("file"), line ? run.files[line[0]].name : nameOf(now.frames[now.depth - 1]));
  for (const row of byId("code").querySelectorAll("[data-mark]")) {
    row.className = "row";
    row.removeAttribute("data-mark");
  }
  for (const broken of run.violations) {
    if (broken.moment <= index && line && broken.line?.[0] === line[0]) marks.unshift({ key: broken.line[1], kind: "wrong", label: broken.rule });
  }
  for (const { key, kind, label } of marks) {
    const row = drawnCode.rows.get(key);
    if (!row) continue;
    row.className = `row ${kind} ${row.matches(".wrong") ? "wrong" : ""}`;
    row.dataset.mark = label;
    if (kind === "here") reveal(byId("code"), row, byId("code").clientHeight / 4);
  }
}
