// The sentence, the output and the violations.

/** The characters that would move a cursor or reorder text; a tab and a line feed are harmless. */
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
/** The panel shows the end of the output, so that a step costs the same however long that is. */
const SHOWN_OUTPUT_BYTES = 16384;

/** @param {Scene} scene */
function showSentence({ run, now, before }) {
  const hasTraffic = now.spills !== before.spills || now.fills !== before.fills;
  byId("told").className = `${now.cause} ${hasTraffic ? "traffic" : ""}`;
  byId("executed").textContent = now.executed;
  byId("sentence").textContent = now.cause === "start" && run.about ? run.about : now.sentence;
}

/**
 * Gives the function that shows the output up to a moment.
 * @param {Run} run
 */
function outputPanel(run) {
  const [bytes, panel] = [bytesOf(run.output), byId("output")];
  let shown = 0;
  byId("output-panel").hidden = bytes.length === 0;
  return (/** @type {Scene} */ { now }) => {
    if (shown === now.output) return;
    shown = now.output;
    const start = Math.max(0, shown - SHOWN_OUTPUT_BYTES);
    const written = new TextDecoder().decode(bytes.subarray(start, shown));
    // The LF that follows a last CR may be a step away.
    const text = written.replace(/\r?\n\r?/g, "\n").replace(/\r$/, "");
    const escaped = text.replace(UNPRINTABLE, (it) => `\\u{${it.charCodeAt(0).toString(16)}}`);
    panel.textContent = (start ? "…" : "") + escaped;
    panel.scrollTop = panel.scrollHeight;
  };
}

/**
 * Gives the function that opens the violations of a moment.
 * @param {Run} run
 * @param {Moment[]} moments
 */
function violationPanel(run, moments) {
  const items = run.violations.map(({ moment, rule, source, message }) => {
    const link = element("a", "", element("b", "", rule), ` at step ${moments[moment].step}`);
    link.setAttribute("href", fragmentOf(moments, moment));
    const explanation = element("p", "", message);
    return { moment, explanation, item: element("li", "", link, source ? `, ${source}` : "", explanation) };
  });
  const misses = run.misses.map((miss) => element("li", "", element("b", "", "Not as the scenario expects: "), miss));
  byId("violations").replaceChildren(...items.map(({ item }) => item), ...misses);
  byId("violation-panel").hidden = items.length + misses.length === 0;
  return (/** @type {Scene} */ { choices }) => {
    for (const { moment, explanation, item } of items) {
      // It stays open for the step that executes its instruction.
      explanation.hidden = !item.classList.toggle("now", [moment, moment + 1].includes(choices.index));
      if (!explanation.hidden) reveal(byId("violations"), item, 0);
    }
  };
}
