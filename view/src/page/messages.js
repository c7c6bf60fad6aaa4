// The sentence, the output and the violations.

/** The characters that would move a cursor or reorder text; a tab and a line feed are harmless. */
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
/** The panel shows the end of the output, so that a step costs the same however long that is. */
const SHOWN_OUTPUT_BYTES = 16384;

/** How much of which output the panel shows. */
let shownOutput = { bytes: /** @type {Uint8Array | null} */ (null), length: 0 };

/** @param {Scene} scene */
function showSentence({ run, now, before }) {
  const hasTraffic = now.spills !== before.spills || now.fills !== before.fills;
  byId("told").className = `${now.cause} ${hasTraffic ? "traffic" : ""}`;
  byId("executed").textContent = now.executed;
  const became = framesThatBecame(now, before).length;
  const forwarded = now.becomes.map(([, was, is]) => ` ${was} to ${is}`).join(", and");
  const more = forwarded ? ` A become has forwarded${forwarded}.` : became ? ` A become has replaced the receiver of ${counted(became, "frame")}.` : "";
  redraw(byId("sentence"), ...prose(now.cause === "start" && run.about ? run.about : now.sentence + more));
  redraw(byId("notes"), ...prose(run.notes.join(" ")));
}

/**
 * Shows the first `length` bytes of the output.
 * @param {Uint8Array} bytes
 * @param {number} length
 */
function showOutput(bytes, length) {
  if (shownOutput.bytes === bytes && shownOutput.length === length) return;
  shownOutput = { bytes, length };
  const start = Math.max(0, length - SHOWN_OUTPUT_BYTES);
  const written = new TextDecoder().decode(bytes.subarray(start, length));
  // The LF that follows a last CR may be a step away.
  const text = written.replace(/\r?\n\r?/g, "\n").replace(/\r$/, "");
  const escaped = text.replace(UNPRINTABLE, (it) => `\\u{${it.charCodeAt(0).toString(16)}}`);
  byId("output").textContent = (start ? "…" : "") + escaped;
  byId("output").scrollTop = byId("output").scrollHeight;
}

/** @param {Scene} scene */
function showViolations({ run, index, hasMoved, driver }) {
  const items = run.violations.map(({ moment, rule, source, message }, nth) => {
    const link = button(`violation-${nth}`, "link", () => driver.seek(moment), element("b", "", rule), ` at step ${driver.stepOf(moment)}`);
    // It stays open for the step that executes its instruction.
    const isNow = [moment, moment + 1].includes(index);
    return element("li", isNow ? "now" : "", link, source ? `, ${source}` : "", ...(isNow ? [element("p", "", ...prose(message))] : []));
  });
  const misses = run.misses.map((miss) => element("li", "", element("b", "", "Not as the scenario expects: "), ...prose(miss)));
  redraw(byId("violations"), ...items, ...misses);
  byId("violation-panel").hidden = items.length + misses.length === 0;
  const current = byId("violations").querySelector(".now");
  if (hasMoved && current instanceof HTMLElement) reveal(byId("violations"), current, 0);
}
