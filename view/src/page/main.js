// Joins the panels to the reader's choices and keys. A `Driver` moves through the run.

const PLAY_INTERVAL_MS = 700;

/** @param {boolean} isDark */
function setTheme(isDark) {
  byId("theme").ariaPressed = String(document.documentElement.classList.toggle("dark", isDark));
}

/**
 * Runs the command that a key stands for, unless the key is being typed.
 * @param {Record<string, (way: Way) => void>} commands
 */
function listenForKeys(commands) {
  document.addEventListener("keydown", (event) => {
    const isTyped = event.target instanceof Element && event.target.closest("input:not(#slider), select, [contenteditable], dialog");
    const command = commands[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!command || isTyped || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    command(event.shiftKey ? -1 : 1);
  });
}

/**
 * Draws, and leaves the focus on the same control, or else on the panel that held it.
 * @param {() => void} draw
 */
function keepingFocus(draw) {
  const focused = document.activeElement;
  const [id, panel] = [focused?.id, focused?.parentElement?.closest("[tabindex]")];
  draw();
  if (!id || (document.activeElement?.id === id && !focused?.closest("[hidden]"))) return;
  for (const heir of [document.getElementById(id), panel, byId("forward")]) {
    if (heir instanceof HTMLElement && !heir.closest("[hidden]")) return heir.focus({ preventScroll: true });
  }
}

/**
 * The frame and scope one call outwards or inwards of those that are shown.
 * @param {Scene} scene
 * @param {Way} way
 */
function neighbourScope({ now, level, choices }, way) {
  const scopes = framesOf(now).flatMap(({ level, frame }) => Array.from({ length: (frame.inlined?.length ?? 0) + 1 }, (_, scope) => ({ level, scope })));
  return scopes[scopes.findIndex((it) => it.level === level && it.scope === choices.scope) + way] ?? {};
}

/** @param {Driver} driver */
function startPage(driver) {
  /** @type {Choices} */
  let choices = { level: null, scope: 0, picked: null, cell: null, opened: new Map(), disassembles: false, base: "mixed", tab: "ring", address: null };
  /** @type {Scene} */
  let scene;
  let playTimer = 0;
  const stepField = /** @type {HTMLInputElement} */ (byId("step"));
  const panels = [showSentence, showViolations, timelinePanel(), showRegisters, showPath, showVariables, showTab, showHeap, ...driver.panels, showStack];

  /**
   * @param {Showing} showing
   * @param {boolean} hasMoved
   */
  function draw(showing, hasMoved) {
    const { now, index, chart, isLast } = showing;
    scene = { ...showing, level: choices.level ?? now.depth - 1, hasMoved, path: pathOf(now, choices.picked), choices, choose, driver };
    keepingFocus(() => panels.forEach((show) => show(scene)));
    if (hasMoved) stepField.valueAsNumber = now.step;
    for (const id of ["first", "back", "into-back", "over-back", "out-back"]) byId(id).ariaDisabled = String(index === chart.first);
    for (const id of ["forward", "into", "over", "out", "last", "play"]) byId(id).ariaDisabled = String(isLast);
    byId("instructions").ariaPressed = String(choices.disassembles);
    for (const base of ["hex", "decimal"]) byId(base).ariaPressed = String(choices.base === base);
  }

  /** @param {Partial<Choices>} change */
  function choose(change) {
    choices = { ...choices, ...change };
    draw(scene, false);
  }

  /**
   * @param {Showing} showing
   * @param {boolean} [hasMoved] Otherwise only more is known of the same moment.
   */
  function show(showing, hasMoved = true) {
    if (hasMoved) {
      // A frame that has returned takes its choice with it.
      const opened = new Map([...choices.opened].filter(([level]) => level < showing.now.depth));
      choices = { ...choices, level: null, scope: showing.scope, opened };
      complain("");
    }
    draw(showing, hasMoved);
    if (showing.isLast) play(false);
  }

  /** @param {boolean} plays */
  function play(plays) {
    clearInterval(playTimer);
    playTimer = plays ? setInterval(() => driver.step(1), PLAY_INTERVAL_MS) : 0;
    byId("play").ariaPressed = String(plays);
  }

  const toggleBase = (/** @type {Choices["base"]} */ base) => choose({ base: choices.base === base ? "mixed" : base });
  /** @type {[id: string | null, key: string | null, command: (way: Way) => void][]} */
  const commands = [
    ["first", "Home", () => driver.seek(scene.chart.first)],
    ["last", "End", (way) => driver.run(way)],
    ["back", "ArrowLeft", () => driver.step(-1)],
    ["forward", "ArrowRight", () => driver.step(1)],
    [null, "e", (way) => driver.find(null, way)],
    [null, "u", (way) => choose(neighbourScope(scene, way))],
    ["play", "p", () => play(!playTimer)],
    ["instructions", "d", () => choose({ disassembles: !choices.disassembles })],
    ["hex", "x", (way) => toggleBase(way > 0 ? "hex" : "decimal")],
    ["decimal", null, () => toggleBase("decimal")],
    ["theme", "t", () => setTheme(byId("theme").ariaPressed !== "true")],
    ["keys", "?", () => /** @type {HTMLDialogElement} */ (byId("help")).showModal()],
    [null, "Escape", () => (complain(""), choose({ level: null, scope: scene.scope, picked: null, cell: null, opened: new Map() }))],
  ];
  for (const [motion, key] of /** @type {const} */ ([["into", "l"], ["over", "n"], ["out", "o"]])) {
    commands.push([motion, key, (way) => driver.move(motion, way, choices)], [`${motion}-back`, null, () => driver.move(motion, -1, choices)]);
  }
  for (const tab of TABS) commands.push([`${tab}-tab`, null, () => choose({ tab })]);
  /** @type {(command: (way: Way) => void) => (way: Way) => void} */
  const onceShown = (command) => (way) => void (scene && command(way));
  listenForKeys(Object.fromEntries(commands.flatMap(([, key, command]) => (key ? [[key, onceShown(command)]] : []))));
  for (const [id, , command] of commands) {
    if (id) byId(id).onclick = (event) => onceShown(command)(event.shiftKey ? -1 : 1);
  }
  stepField.onchange = () => (stepField.value ? driver.seekStep(stepField.valueAsNumber) : (stepField.valueAsNumber = scene.now.step));
  stepField.onkeydown = (event) => void (event.key === "Enter" && (event.preventDefault(), byId("forward").focus()));
  byId("notice").onclick = () => complain("");

  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.onchange = () => setTheme(prefersDark.matches);
  setTheme(prefersDark.matches);
  return { show };
}
