// The depth of the stack over the run, and a mark for each event.

/** Each mark has a shape of its own, drawn from its centre. */
const MARKS = {
  spill: { sign: "▲", y: 5, shape: "m0 -4.5l4.5 9h-9z" },
  fill: { sign: "▼", y: 5, shape: "m0 4.5l4.5 -9h-9z" },
  edit: { sign: "◆", y: 18, shape: "m0 -6l6 6l-6 6l-6 -6z" },
  collection: { sign: "●", y: 31, shape: "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0" },
  deoptimization: { sign: "■", y: 31, shape: "m-4.5 -4.5h9v9h-9z" },
  become: { sign: "▶", y: 31, shape: "m-4.5 -5.5l10 5.5l-10 5.5z" },
  violation: { sign: "✕", y: 18, shape: "m-5 -5l10 10m0 -10l-10 10" },
};
const EVENT_KINDS = /** @type {EventKind[]} */ (Object.keys(MARKS));
/** A click this near a mark, in pixels, goes to its event. */
const MARK_REACH = 7;

/**
 * The nearest event in one direction.
 * @param {Chart} chart
 * @param {EventKind | null} kind
 * @param {number} index
 * @param {Way} way
 */
function nextEvent({ events }, kind, index, way) {
  const ahead = (kind ? (events[kind] ?? []) : Object.values(events).flat()).filter((it) => (it - index) * way > 0);
  return ahead.sort((one, other) => (one - other) * way).at(0);
}

/**
 * How far along the timeline a moment is, from 0 to 1.
 * @param {Chart} chart
 * @param {number} index
 */
function fractionOf({ first, last }, index) {
  return (index - first) / Math.max(1, last - first);
}

/** @param {Chart} chart */
function drawPlot(chart) {
  const { width, height } = byId("timeline").getBoundingClientRect();
  const x = (/** @type {number} */ index) => Math.round(width * fractionOf(chart, index));
  const deepest = chart.depths.reduce((most, [, depth]) => Math.max(most, depth), 1);
  const floor = chart.depths.reduce((least, [, depth]) => Math.min(least, depth), deepest) - 1;
  const y = (/** @type {number} */ depth) => height - ((height - 12) * (depth - floor)) / (deepest - floor);
  const edges = chart.depths.map(([index, depth]) => `H${x(index)}V${y(depth).toFixed(1)}`);
  const marks = EVENT_KINDS.map((kind) => {
    const places = new Set(chart.events[kind]?.map(x));
    return `<path class="${kind}" d="${[...places].map((x) => `M${x} ${MARKS[kind].y}${MARKS[kind].shape}`).join("")}"/>`;
  });
  byId("plot").innerHTML = `<path class="depth" d="M0 ${height}${edges.join("")}H${width}V${height}z"/>${marks.join("")}`;
}

/**
 * The event whose mark a pointer is on.
 * @param {Chart} chart
 * @param {MouseEvent} pointer
 */
function eventUnder(chart, pointer) {
  const { left, top, width } = byId("timeline").getBoundingClientRect();
  const marks = EVENT_KINDS.flatMap((kind) =>
    (chart.events[kind] ?? []).map((index) => {
      const distance = Math.hypot(left + width * fractionOf(chart, index) - pointer.clientX, top + MARKS[kind].y - pointer.clientY);
      return { index, distance };
    }),
  );
  return marks.filter((it) => it.distance <= MARK_REACH).sort((one, other) => one.distance - other.distance).at(0)?.index;
}

/** Gives the function that draws the timeline. */
function timelinePanel() {
  const slider = /** @type {HTMLInputElement} */ (byId("slider"));
  /** @type {Chart | undefined} */
  let drawn;
  new ResizeObserver(() => drawn && drawPlot(drawn)).observe(byId("timeline"));
  return (/** @type {Scene} */ { now, index, chart, driver }) => {
    if (drawn !== chart) drawPlot((drawn = chart));
    Object.assign(slider, { min: chart.first, max: chart.last, valueAsNumber: index, ariaValueText: `step ${now.step}, depth ${now.depth}` });
    slider.oninput = () => driver.seek(slider.valueAsNumber);
    slider.onclick = (pointer) => {
      const event = eventUnder(chart, pointer);
      if (event !== undefined) driver.seek(event);
    };
    byId("cursor").style.left = `${100 * fractionOf(chart, index)}%`;
    const totals = EVENT_KINDS.flatMap((kind) => {
      const events = chart.events[kind] ?? [];
      const total = kind === "spill" ? now.spills : kind === "fill" ? now.fills : undefined;
      if (total === undefined && !events.length) return [];
      const text = total === undefined ? `${kind} ${events.filter((it) => it <= index).length} of ${events.length}` : counted(total, kind);
      const made = button(`event-${kind}`, "", (event) => driver.find(kind, event.shiftKey ? -1 : 1), `${MARKS[kind].sign} ${text}`);
      return [Object.assign(made, { title: `To the next ${kind}, or with Shift to the one before` })];
    });
    redraw(byId("totals"), ...totals);
  };
}
