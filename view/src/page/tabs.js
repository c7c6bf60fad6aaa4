// What may stand above the registers: the ring, the floating-point registers, memory or the other tasks.

const TABS = ["ring", "floats", "memory", "tasks"];

/**
 * The fewest digits that give back a single-precision number.
 * @param {number} value
 */
function singleText(value) {
  const digits = [1, 2, 3, 4, 5, 6, 7, 8, 9].find((it) => Math.fround(Number(value.toPrecision(it))) === value);
  return String(digits ? Number(value.toPrecision(digits)) : value);
}

/** @param {Scene} scene */
function showFloats({ now, before, choices }) {
  if (!now.floats) return redraw(byId("floats-pane"), element("p", "more", "The floating-point registers are not known."));
  const { words, fsr } = now.floats;
  const bytes = new DataView(new ArrayBuffer(4 * words.length));
  words.forEach((word, number) => bytes.setUint32(4 * number, word));
  /** @type {(number: number, count: number) => HTMLElement} */
  const cell = (number, count) => {
    const own = words.slice(number, number + count);
    const hex = `0x${own.map((word) => word.toString(16).padStart(8, "0")).join("")}`;
    const value = count > 1 ? bytes.getFloat64(4 * number) : bytes.getFloat32(4 * number);
    const text = choices.base === "hex" ? hex : Object.is(value, -0) ? "-0" : count > 1 ? String(value) : singleText(value);
    const made = element("div", "cell", element("span", "key", `%f${number}`), element("span", "value", text));
    made.classList.toggle("changed", own.some((word, index) => word !== before.floats?.words[number + index]));
    return Object.assign(made, { title: `${text} (${hex})` });
  };
  // Past %f31 there are only doubles.
  const cells = words.flatMap((_, number) => (number % 2 ? [] : [...[0, 1].map((it) => (number < 32 ? cell(number + it, 1) : element("div", ""))), cell(number, 2)]));
  const titles = ["singles", "", `doubles; %fsr ${fsr}`].map((title) => element("div", "bank", element("h3", "", title || "\u00a0")));
  redraw(byId("floats-pane"), element("div", "floats", ...titles, ...cells));
}

/** @param {Scene} scene */
function showTasks({ now }) {
  const { count, tasks } = now.others;
  const drawn = tasks.flatMap((task) => [
    element("h3", "process", `${task.suspended || task.name ? "Task" : "Thread"} ${task.name ?? task.number}`, element("span", "faint", task.status ?? (task.suspended ? "suspended" : ""))),
    ...task.frames.map(([name, source, sp], index) => {
      const line = element("div", "cell line", `#${index}`, element("span", "what", name ?? "??", " ", element("span", "faint", source ?? "")));
      return Object.assign(line, { title: `${name ?? "??"}${source ? ` at ${source}` : ""}, sp ${sp}` });
    }),
    ...(task.end ? [element("p", "more", ...prose(task.end))] : []),
  ]);
  if (count > tasks.length) drawn.push(element("p", "more", `and ${counted(count - tasks.length, "other")}, which the page leaves out`));
  redraw(byId("tasks-pane"), ...(count ? drawn : [element("p", "more", "There is no other task now.")]));
}

/** @param {Scene} scene */
function showTab(scene) {
  const { now, choices } = scene;
  lastUsed = now.used[0]?.start ?? lastUsed;
  if (now.others.count) byId("tasks-tab").hidden = false;
  for (const tab of TABS) {
    byId(`${tab}-tab`).ariaPressed = String(tab === choices.tab);
    byId(`${tab}-pane`).hidden = tab !== choices.tab;
  }
  [showRing, showFloats, showMemory, showTasks][TABS.indexOf(choices.tab)](scene);
}
