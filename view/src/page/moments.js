// Unpacks the run. Moments share all that did not change, so any of them is at hand at once.

/** @param {string} base64 */
function bytesOf(base64) {
  const binary = atob(base64);
  return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
}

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

/** @returns {Promise<{ run: Run, moments: Moment[] }>} */
async function unpackRun() {
  const packed = new Blob([bytesOf(byId("run").textContent ?? "")]);
  const text = await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).text();
  const [run, ...patches] = text.trimEnd().split("\n");
  let [moment, frames, software] = [{}, {}, {}];
  const moments = patches.map((line) => {
    const [ofMoment, ofFrames, ofSoftware] = JSON.parse(line);
    [moment, frames] = [patched(moment, ofMoment), patched(frames, ofFrames)];
    if (ofSoftware) software = patched(software, ofSoftware);
    return /** @type {Moment} */ ({ ...moment, frames, software });
  });
  return { run: JSON.parse(run), moments };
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
