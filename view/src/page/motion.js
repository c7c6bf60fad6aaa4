// Where a step into, over or out leads. Forwards, these are the stops of GDB's `step`, `next` and
// `finish`. A motion looks at one place at a time, so that it serves a recording and a live run.

/** @typedef {(place: Place, index: number) => Stop | undefined} Stopper */

/**
 * @param {Tables} tables
 * @param {Moment} now
 * @param {Pick<Choices, "level" | "scope" | "disassembles">} choices
 * @param {Motion} motion
 * @returns {Focus}
 */
function focusOf(tables, now, { level, scope, disassembles }, motion) {
  // A step into a call begins wherever the processor is.
  const isYoungest = motion === "into" || level === null || level === now.depth - 1;
  const picked = isYoungest ? now.depth - 1 : level;
  const spot = spotOf(tables, now, picked);
  const hasLines = motion === "into" ? framesOf(now).some((it) => spotOf(tables, now, it.level).line) : spot.line !== null;
  const own = (level ?? picked) === picked ? Math.min(scope, spot.inlined.length) : 0;
  return { thread: now.stack.thread, depth: picked + 1, spot, scope: own, isYoungest, lacksLines: disassembles || !hasLines };
}

/**
 * @param {Line | null} one
 * @param {Line | null} other
 */
function isSameLine(one, other) {
  return one?.[0] === other?.[0] && one?.[1] === other?.[1];
}

/**
 * A source function under way: a physical frame, or an inlined call within one.
 * @param {Place} place
 * @param {number} scope
 */
function activationOf({ depth, spot }, scope) {
  const copies = spot.inlined.slice(0, spot.inlined.length - scope).map(([copy]) => `${copy}\n`);
  return { depth, path: `${spot.function}\n${copies.join("")}` };
}

/**
 * Whether one activation is another, or one that the other has called.
 * @param {ReturnType<typeof activationOf>} inner
 * @param {ReturnType<typeof activationOf>} outer
 */
function compareActivations(inner, outer) {
  if (inner.depth !== outer.depth) return inner.depth > outer.depth ? "called" : "other";
  return inner.path === outer.path ? "same" : inner.path.startsWith(outer.path) ? "inlined" : "other";
}

/**
 * The delay slot of a hand-written call has a line of its own, but is stepped over with the call.
 * @param {Spot} spot
 */
function isWrittenSlot(spot) {
  return spot.is_in_call && spot.row === null;
}

/**
 * @param {Focus} focus
 * @param {boolean} entersCalls
 * @param {boolean} isOnLine Otherwise any statement will do.
 * @returns {Stopper}
 */
function nextLine(focus, entersCalls, isOnLine) {
  let from = activationOf(focus, focus.scope);
  let [line, row] = isOnLine ? [lineOf(focus.spot, focus.scope), focus.spot.row] : [null, null];
  if (focus.scope) row = null;
  return (place, index) => {
    const { spot, depth } = place;
    const [here, stop] = [activationOf(place, spot.entered), { index, scope: spot.entered }];
    const relation = compareActivations(here, from);
    if (relation === "called") {
      // A routine with no source is passed whole. Managed code is entered by way of stubs.
      const isDirect = depth === from.depth + 1 || spot.row === null || !focus.spot.line;
      return entersCalls && spot.line && isDirect && !spot.is_prologue ? stop : undefined;
    }
    if (depth === from.depth && row !== null && spot.row === row) return;
    if (!spot.line) {
      if (depth < from.depth) [from, line, row] = [here, null, null];
      return;
    }
    if (relation === "same" && spot.entered) {
      if (!isSameLine(lineOf(spot, spot.entered), line)) return stop;
      return entersCalls ? { index, scope: spot.entered - 1 } : undefined;
    }
    if (relation === "inlined") return entersCalls ? stop : undefined;
    const isNewLine = spot.begins && !isSameLine(spot.line, line);
    if (isNewLine && spot.is_stmt && (entersCalls || !isWrittenSlot(spot))) return stop;
    row = spot.row;
    if (!isNewLine || relation !== "same") [from, line] = [here, isNewLine && !spot.is_stmt ? null : spot.line];
  };
}

/**
 * Finds the last stop that stepping forwards made: where a stretch of one line begins.
 * @param {Focus} focus
 * @param {boolean} entersCalls
 * @returns {Stopper}
 */
function previousLine(focus, entersCalls) {
  let from = activationOf(focus, focus.scope);
  /** The line being passed, and the stop at its earliest place so far, if that is one. */
  let [line, held] = [/** @type {Line | null} */ (null), /** @type {Stop | undefined} */ (undefined)];
  return (place, index) => {
    const { spot } = place;
    const here = activationOf(place, spot.entered);
    const relation = compareActivations(here, from);
    const isWithin = relation === "called" || relation === "inlined";
    if (isWithin && (!entersCalls || !spot.line)) return;
    if (!entersCalls && isWrittenSlot(spot)) return;
    const own = lineOf(spot, spot.entered);
    const isStatement = spot.is_stmt || spot.entered > 0;
    if (relation === "same" && !isStatement) return;
    const isOtherLine = relation !== "same" || !isSameLine(own, line);
    if (held && (isOtherLine || spot.is_prologue)) return held;
    const isStop = own && isStatement && (spot.begins || spot.entered) && !spot.is_prologue;
    [from, line, held] = [here, own, isStop ? { index, scope: spot.entered } : undefined];
  };
}

/**
 * Gives the stop if the motion takes no step, or else what finds it among the places of the focus's
 * thread, with the most frames that a place of interest has.
 * @param {Motion} motion
 * @param {Way} way
 * @param {Focus} focus
 * @param {number} start
 * @returns {Stop | { stopper: Stopper, deepest: number }}
 */
function planMotion(motion, way, focus, start) {
  const { depth, spot, scope, lacksLines } = focus;
  const deepest = motion === "into" ? 2 ** 30 : depth;
  /** @type {(holds: (place: Place) => boolean) => Stopper} */
  const first = (holds) => (place, index) => (holds(place) ? { index, scope: lacksLines ? 0 : place.spot.entered } : undefined);
  let stopper;
  if (motion === "out" && scope < spot.inlined.length && !lacksLines) {
    const own = activationOf(focus, scope);
    const isOutside = (/** @type {Place} */ it) => compareActivations(activationOf(it, it.spot.entered), own) === "other";
    stopper = way > 0 ? nextLine({ ...focus, scope: scope + 1 }, false, false) : first(isOutside);
  } else if (motion === "out") {
    stopper = first((it) => it.depth < depth && (way > 0 || !it.spot.is_in_call));
  } else if (lacksLines) {
    stopper = first((it) => motion === "into" || (it.depth <= depth && !it.spot.is_in_call));
  } else if (motion === "into" && (way > 0 ? scope > 0 && scope <= spot.entered : scope < spot.entered)) {
    // An inlined call is entered and left with no instruction.
    return { index: start, scope: scope - way };
  } else {
    stopper = way > 0 ? nextLine(focus, motion === "into", true) : previousLine(focus, motion === "into");
  }
  return { deepest, stopper: (place, index) => (place.thread === focus.thread ? stopper(place, index) : undefined) };
}

/**
 * Where a motion ends in a recording.
 * @param {Tables} tables
 * @param {Moment[]} moments
 * @param {number} start
 * @param {Motion} motion
 * @param {Way} way
 * @param {Parameters<typeof focusOf>[2]} choices
 * @returns {Stop}
 */
function stopAmong(tables, moments, start, motion, way, choices) {
  const plan = planMotion(motion, way, focusOf(tables, moments[start], choices, motion), start);
  if ("index" in plan) return plan;
  for (let index = start + way; moments[index]; index += way) {
    const { stack, depth } = moments[index];
    const stop = plan.stopper({ thread: stack.thread, depth, spot: spotOf(tables, moments[index], depth - 1) }, index);
    if (stop) return stop;
  }
  return { index: way > 0 ? moments.length - 1 : 0, scope: 0 };
}
