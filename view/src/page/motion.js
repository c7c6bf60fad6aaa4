// Where each command leads, and how a link names a moment.

/**
 * The nearest moment in a direction for which `holds`, or else the last that way.
 * @param {Moment[]} moments
 * @param {number} start
 * @param {1 | -1} direction
 * @param {(moment: Moment, index: number) => boolean} holds
 */
function seek(moments, start, direction, holds) {
  let index = start;
  while (moments[index + direction]) {
    index += direction;
    if (holds(moments[index], index)) break;
  }
  return index;
}

/**
 * The next moment at which this thread has at most `depth` frames.
 * @param {Moment[]} moments
 * @param {number} start
 * @param {1 | -1} direction
 * @param {number} depth
 */
function seekDepth(moments, start, direction, depth) {
  const { thread } = moments[start].stack;
  return seek(moments, start, direction, (it) => it.stack.thread === thread && it.depth <= depth);
}

/**
 * As one step, but that a call, its delay slot and its callee are taken together.
 * @param {Moment[]} moments
 * @param {number} start
 * @param {1 | -1} direction
 */
function stepOver(moments, start, direction) {
  const { depth } = moments[start];
  const index = seekDepth(moments, start, direction, depth);
  const isInCall = moments[index].delay_slot === "here" && moments[index + 1]?.depth > depth;
  return isInCall ? seekDepth(moments, index, direction, depth) : index;
}

/**
 * @param {Moment[]} moments
 * @param {number} start
 * @param {1 | -1} direction
 */
function stepLine(moments, start, direction) {
  const lineOf = (/** @type {Moment} */ it) => it.lines[it.depth - 1]?.join();
  return seek(moments, start, direction, (it) => lineOf(it) !== undefined && lineOf(it) !== lineOf(moments[start]));
}

/**
 * `#step=N`. The edits and the fault that follow one instruction are `N.1`, `N.2` and so on.
 * @param {Moment[]} moments
 * @param {number} index
 */
function fragmentOf(moments, index) {
  const { step } = moments[index];
  const earlier = moments.slice(0, index).filter((it) => it.step === step).length;
  return `#step=${step}${earlier ? `.${earlier}` : ""}`;
}

/**
 * The moment that a fragment names, or the nearest that the page has.
 * @param {Moment[]} moments
 * @param {string} fragment
 */
function indexOfFragment(moments, fragment) {
  const [, step = 0, nth = 0] = /^#step=(\d+)(?:\.(\d+))?$/.exec(fragment) ?? [];
  const named = moments.flatMap((it, index) => (it.step === Number(step) ? [index] : []));
  return named[Number(nth)] ?? named.at(-1) ?? (Number(step) < moments[0].step ? 0 : moments.length - 1);
}
