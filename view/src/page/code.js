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
 * @param {number | Hex | undefined} key
 * @param {string} className
 * @param {string} mark
 */
function markRow(key, className, mark) {
  const row = key === undefined ? undefined : drawnCode.rows.get(key);
  if (!row) return;
  row.className = `row ${className}`;
  row.dataset.mark = mark;
  if (className === "here") reveal(byId("code"), row, byId("code").clientHeight / 4);
}

/** @param {Scene} scene */
function showCode({ run, now, before, level, choices }) {
  const rows = now.code.flatMap((block) => run.blocks[block]);
  const rowAt = (/** @type {Hex} */ pc) => rows.find(([address]) => address === pc);
  // A built-in routine is a leaf with no source, so the line that called it stays in sight.
  const isInLeaf = level === now.depth - 1 && !now.lines[level] && now.frames[level]?.kind === "leaf";
  const caller = isInLeaf ? level - 1 : level;
  const callLine = caller < now.depth - 1 && !choices.disassembles ? now.lines[caller] : undefined;
  // An interpreter's instruction has no line of its own, but its frame has.
  const ownLine = rowAt(now.pc)?.[3] ?? now.lines[now.depth - 1];
  const line = choices.disassembles ? undefined : (callLine ?? ownLine);
  if (line) drawSource(run, line);
  else drawInstructions(now, rows);
  redraw(byId("file"), line ? run.files[line[0]].name : nameOf(now.frames[now.depth - 1]));
  const instruction = element("code", "", rowAt(now.pc)?.[2] ?? "(no code is here)");
  redraw(byId("next"), element("span", "faint", `pc ${now.pc} `), instruction);
  for (const row of byId("code").querySelectorAll("[data-mark]")) {
    row.className = "row";
    row.removeAttribute("data-mark");
  }

  const inFile = (/** @type {Line | null | undefined} */ other) => (other?.[0] === line?.[0] ? other?.[1] : undefined);
  const keyOf = (/** @type {Hex} */ pc) => (line ? inFile(pc === now.pc ? ownLine : rowAt(pc)?.[3]) : pc);
  const state = now.cause === "exit" ? "exited" : now.cause === "fault" ? "stopped" : "next";
  const isSlot = now.delay_slot === "here";
  if (callLine) {
    markRow(callLine[1], "here", now.cause === "exit" ? state : `#${now.depth - 1 - caller} waits here`);
  } else {
    if (now.executed) markRow(line ? inFile(before.lines[before.depth - 1]) : before.pc, "past", "ran");
    if (now.delay_slot === "next") markRow(keyOf(plus(now.pc, 4)), "beside", "delay slot");
    markRow(keyOf(now.pc), "here", isSlot ? `${state}: delay slot` : state);
  }
}
