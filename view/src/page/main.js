// Joins the panels to the reader's choices, the keys and the address bar.

const PLAY_INTERVAL_MS = 700;
/** Browsers limit how often the address may change. */
const ADDRESS_DELAY_MS = 150;

/** @param {boolean} isDark */
function setTheme(isDark) {
  byId("theme").ariaPressed = String(document.documentElement.classList.toggle("dark", isDark));
}

/**
 * Runs the button or motion that a key stands for.
 * @param {Record<string, (direction: 1 | -1) => void>} commands
 */
function listenForKeys(commands) {
  document.addEventListener("keydown", (event) => {
    const isElsewhere = event.target === byId("step") || byId("help").hasAttribute("open");
    const command = commands[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!command || isElsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    command(event.shiftKey ? -1 : 1);
  });
}

/** @param {{ run: Run, moments: Moment[] }} unpacked */
function start({ run, moments }) {
  /** @type {Choices} */
  let choices = { index: 0, level: null, picked: null, opened: new Map(), disassembles: false, hex: false };
  const last = moments.length - 1;
  const stepField = /** @type {HTMLInputElement} */ (byId("step"));
  const events = eventsOf(run, moments);
  const eventful = new Set(Object.values(events).flat());
  const panels = [showSentence, violationPanel(run, moments), outputPanel(run), timelinePanel(moments, events, go)];
  panels.push(showRing, showRegisters, showPath, showCode, showStack, showHeap);
  let [addressTimer, playTimer] = [0, 0];

  /** @param {Partial<Choices>} change */
  function choose(change) {
    choices = { ...choices, ...change };
    const { index } = choices;
    const [now, before] = [moments[index], moments[Math.max(0, index - 1)]];
    const level = choices.level ?? now.depth - 1;
    const focused = document.activeElement?.id;
    const scene = { run, now, before, level, path: pathOf(now, choices.picked), choices, choose };
    for (const show of panels) show(scene);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    stepField.valueAsNumber = now.step;
    for (const id of ["first", "back"]) byId(id).ariaDisabled = String(index === 0);
    for (const id of ["forward", "over", "out", "last", "play"]) byId(id).ariaDisabled = String(index === last);
    byId("instructions").ariaPressed = String(choices.disassembles);
    byId("hex").ariaPressed = String(choices.hex);
  }

  /** @param {number} wanted */
  function go(wanted) {
    const index = Math.min(Math.max(wanted, 0), last);
    // A frame that has returned takes its choice with it.
    const opened = new Map([...choices.opened].filter(([level]) => level < moments[index].depth));
    choose({ index, level: null, opened });
    if (index === last) play(false);
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", fragmentOf(moments, index)), ADDRESS_DELAY_MS);
  }

  /** @param {boolean} plays */
  function play(plays) {
    clearInterval(playTimer);
    playTimer = plays ? setInterval(() => go(choices.index + 1), PLAY_INTERVAL_MS) : 0;
    byId("play").ariaPressed = String(plays);
  }

  /** @type {[id: string | null, key: string, command: (direction: 1 | -1) => void][]} */
  const commands = [
    ["first", "Home", () => go(0)],
    ["last", "End", () => go(last)],
    ["back", "ArrowLeft", () => go(choices.index - 1)],
    ["forward", "ArrowRight", () => go(choices.index + 1)],
    ["over", "n", (way) => go(stepOver(moments, choices.index, way))],
    ["out", "o", (way) => go(seekDepth(moments, choices.index, way, moments[choices.index].depth - 1))],
    [null, "l", (way) => go(stepLine(moments, choices.index, way))],
    [null, "e", (way) => go(seek(moments, choices.index, way, (_, index) => eventful.has(index)))],
    ["play", "p", () => play(!playTimer)],
    ["instructions", "d", () => choose({ disassembles: !choices.disassembles })],
    ["hex", "x", () => choose({ hex: !choices.hex })],
    ["theme", "t", () => setTheme(byId("theme").ariaPressed !== "true")],
    ["keys", "?", () => /** @type {HTMLDialogElement} */ (byId("help")).showModal()],
    [null, "Escape", () => choose({ level: null, picked: null, opened: new Map() })],
  ];
  listenForKeys(Object.fromEntries(commands.map(([, key, command]) => [key, command])));
  for (const [id, , command] of commands) {
    if (id) byId(id).onclick = (event) => command(event.shiftKey ? -1 : 1);
  }
  stepField.onchange = () => go(indexOfFragment(moments, `#step=${stepField.value}`));
  stepField.onkeydown = (event) => void (event.key === "Enter" && stepField.blur());
  window.onhashchange = () => go(indexOfFragment(moments, location.hash));

  document.title = `${run.title} · sparcwalk`;
  byId("title").textContent = run.title;
  byId("machine").textContent = run.machine;
  byId("notes").textContent = run.notes.join(" ");
  byId("steps").textContent = `of ${moments[last].step}`;
  byId("instructions").hidden = run.files.length === 0;
  choose({ index: indexOfFragment(moments, location.hash) });
  document.body.dataset.ready = "";
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(prefersDark.matches);
setTheme(prefersDark.matches);
unpackRun().then(start);
