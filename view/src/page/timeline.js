// The depth of the stack over the run, and a mark for each event.

/** Each mark has a shape of its own, drawn from its centre. */
const MARKS = {
  spill: { sign: "▲", y: 5, shape: "m0 -4.5l4.5 9h-9z" },
  fill: { sign: "▼", y: 5, shape: "m0 4.5l4.5 -9h-9z" },
  edit: { sign: "◆", y: 18, shape: "m0 -6l6 6l-6 6l-6 -6z" },
  violation: { sign: "✕", y: 18, shape: "m-5 -5l10 10m0 -10l-10 10" },
};

/**
 * The moments at which each sort of event happens.
 * @param {Run} run
 * @param {Moment[]} moments
 * @returns {Record<keyof typeof MARKS, number[]>}
 */
function eventsOf(run, moments) {
  /** @param {(now: Moment, before: Moment) => boolean} holds */
  const where = (holds) => moments.flatMap((now, index) => (index && holds(now, moments[index - 1]) ? [index] : []));
  return {
    spill: where((now, before) => now.spills > before.spills),
    fill: where((now, before) => now.fills > before.fills),
    edit: where((now) => now.cause === "edit"),
    violation: run.violations.map(({ moment }) => moment),
  };
}

/**
 * @param {Moment[]} moments
 * @param {ReturnType<typeof eventsOf>} events
 */
function drawPlot(moments, events) {
  const { width, height } = byId("timeline").getBoundingClientRect();
  const x = (/** @type {number} */ index) => Math.round((index * width) / Math.max(1, moments.length - 1));
  const deepest = moments.reduce((most, { depth }) => Math.max(most, depth), 1);
  const floor = moments.reduce((least, { depth }) => Math.min(least, depth), deepest) - 1;
  const y = (/** @type {number} */ depth) => height - ((height - 12) * (depth - floor)) / (deepest - floor);
  const edges = moments.map(({ depth }, index) => (depth === moments[index - 1]?.depth ? "" : `H${x(index)}V${y(depth).toFixed(1)}`));
  const marks = Object.entries(MARKS).map(([name, { y, shape }]) => {
    const places = new Set(events[/** @type {keyof typeof MARKS} */ (name)].map(x));
    return `<path class="${name}" d="${[...places].map((x) => `M${x} ${y}${shape}`).join("")}"/>`;
  });
  byId("plot").innerHTML = `<path class="depth" d="M0 ${height}${edges.join("")}H${width}V${height}z"/>${marks.join("")}`;
}

/**
 * Gives the function that moves the cursor.
 * @param {Moment[]} moments
 * @param {ReturnType<typeof eventsOf>} events
 * @param {(index: number) => void} go
 */
function timelinePanel(moments, events, go) {
  const slider = /** @type {HTMLInputElement} */ (byId("slider"));
  slider.max = String(moments.length - 1);
  slider.oninput = () => go(slider.valueAsNumber);
  new ResizeObserver(() => drawPlot(moments, events)).observe(byId("timeline"));
  return (/** @type {Scene} */ { now, choices }) => {
    slider.valueAsNumber = choices.index;
    slider.ariaValueText = `step ${now.step}, depth ${now.depth}`;
    byId("cursor").style.left = `${(100 * choices.index) / Math.max(1, moments.length - 1)}%`;
    const totals = [
      `${MARKS.spill.sign} ${counted(now.spills, "spill")}`,
      `${MARKS.fill.sign} ${counted(now.fills, "fill")}`,
      events.edit.length && `${MARKS.edit.sign} edit`,
      events.violation.length && `${MARKS.violation.sign} violation`,
    ];
    redraw(byId("totals"), totals.filter(Boolean).join("\u2003"));
  };
}
