// Reads moments. They share all that did not change, so any of them is at hand at once.

/** What the first patch applies to. */
const BLANK_MOMENT = { frames: {}, software: {}, memory: {}, globals: [], becomes: [], floats: null, others: { count: 0, tasks: [] } };
/** @type {Spot} */
const NOWHERE = { line: null, row: null, begins: false, is_stmt: false, is_prologue: false, is_in_call: false, function: null, inlined: [], entered: 0 };

/**
 * Applies a patch of `patch.rs`, and leaves `old` as it was.
 * @param {any} old
 * @param {any} patch
 * @returns {any}
 */
function patched(old, patch) {
  if (Array.isArray(patch)) {
    return patch.length === 3 ? old.toSpliced(patch[0], patch[1], ...patch[2]) : patch[0];
  }
  const copy = Array.isArray(old) ? [...old] : { ...old };
  for (const key in patch) {
    copy[key] = patched(old[key], patch[key]);
    if (copy[key] === undefined) delete copy[key];
  }
  return copy;
}

/**
 * The moments that follow from one, a line of patches each.
 * @param {object} moment
 * @param {string[]} lines
 * @returns {Moment[]}
 */
function momentsAfter(moment, lines) {
  return lines.map((line) => (moment = patched(moment, JSON.parse(line))));
}

/**
 * @param {Tables} tables
 * @param {Moment} moment
 * @param {number} level
 */
function spotOf(tables, moment, level) {
  return tables.spots[moment.spots[level] ?? -1] ?? NOWHERE;
}

/**
 * The line of a spot, once `scope` of its inlined calls are left.
 * @param {Spot} spot
 * @param {number} scope
 */
function lineOf(spot, scope) {
  return scope && spot.inlined.length ? spot.inlined[Math.max(0, spot.inlined.length - scope)][1] : spot.line;
}

/**
 * The frames that a moment holds, youngest first, each with its level.
 * @param {Moment} moment
 */
function framesOf(moment) {
  const frames = [];
  for (let level = moment.depth - 1, frame; (frame = moment.frames[level]); level--) {
    frames.push({ level, frame });
  }
  return frames;
}

/** @param {Frame | undefined} frame */
function nameOf(frame) {
  return frame?.function ?? "??";
}

/**
 * A frame as the stack lists it: `#1 main`.
 * @param {Moment} moment
 * @param {number} level
 */
function frameTitle(moment, level) {
  return `#${moment.depth - 1 - level} ${nameOf(moment.frames[level])}`;
}
