// The page of `view`: every moment is at hand, and the address bar names one.

/** Browsers limit how often the address may change. */
const ADDRESS_DELAY_MS = 150;

/** @returns {Promise<{ run: Run, moments: Moment[] }>} */
async function unpackRun() {
  const packed = new Blob([bytesOf(byId("run").textContent ?? "")]);
  const text = await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).text();
  const [head, ...patches] = text.trimEnd().split("\n");
  const [contents, tables] = JSON.parse(head);
  return { run: { ...contents, ...tables, output: bytesOf(contents.output) }, moments: momentsAfter(BLANK_MOMENT, patches) };
}

/**
 * @param {Run} run
 * @param {Moment[]} moments
 * @returns {Chart}
 */
function chartOf(run, moments) {
  /** @param {(now: Moment, before: Moment) => boolean} holds */
  const where = (holds) => moments.flatMap((now, index) => (index && holds(now, moments[index - 1]) ? [index] : []));
  const broken = (/** @type {Moment} */ it) => it.software.dump?.processes.flatMap((process) => process.violations).length ?? 0;
  // Between two instructions a sound stack may be in mid-change, and its walk end early.
  const hasBroken = (/** @type {Moment} */ now, /** @type {Moment} */ before) =>
    broken(now) > broken(before) || (now.cause === "edit" && now.stack.violations.length > before.stack.violations.length);
  const marked = (/** @type {Moment} */ it) => framesOf(it).filter(({ frame }) => frame.deoptimized).length;
  const hasDeoptimized = (/** @type {Moment} */ now, /** @type {Moment} */ before) =>
    (now.managed?.deopts ?? 0) > (before.managed?.deopts ?? 0) ||
    (now.frames !== before.frames && now.stack.thread === before.stack.thread && now.depth <= before.depth + 1 && framesOf(now).some(({ level, frame }) => frame.deoptimized && before.frames[level]?.deoptimized === false)) ||
    (now.cause === "edit" && marked(now) < marked(before));
  const violations = [...run.violations.map(({ moment }) => moment), ...where(hasBroken)];
  return {
    first: 0,
    last: moments.length - 1,
    depths: moments.flatMap(({ depth }, index) => (depth === moments[index - 1]?.depth ? [] : [/** @type {[number, number]} */ ([index, depth])])),
    events: {
      spill: where((now, before) => now.spills > before.spills),
      fill: where((now, before) => now.fills > before.fills),
      edit: where((now) => now.cause === "edit"),
      collection: where(hasCollected),
      deoptimization: where(hasDeoptimized),
      become: where((now, before) => now.becomes.length + framesThatBecame(now, before).length > 0),
      violation: [...new Set(violations)].sort((one, other) => one - other),
    },
  };
}

/** @param {{ run: Run, moments: Moment[] }} unpacked */
function startRecording({ run, moments }) {
  const [chart, last] = [chartOf(run, moments), moments.length - 1];
  const hasVariables = moments.some((it) => it.globals.length || framesOf(it).some(({ frame }) => frame.variables || frame.inlined));
  const firstOf = (/** @type {number} */ step) => moments.findIndex((it) => it.step === step);
  let [index, addressTimer] = [0, 0];

  /** @type {(wanted: number, scope?: number) => void} */
  function draw(wanted, scope = 0) {
    index = Math.min(Math.max(wanted, 0), last);
    page.show({ run, chart, index, scope, now: moments[index], before: moments[Math.max(0, index - 1)], isLast: index === last, hasVariables });
  }

  /** @type {(wanted: number, scope?: number) => void} */
  function seek(wanted, scope) {
    draw(wanted, scope);
    // The edits and the fault that follow one instruction are `N.1`, `N.2` and so on.
    const nth = index - firstOf(moments[index].step);
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", `#step=${moments[index].step}${nth ? `.${nth}` : ""}`), ADDRESS_DELAY_MS);
  }

  /**
   * Shows the moment that a fragment names, or else says that there is none.
   * @param {string} fragment
   * @param {(index: number) => void} go
   */
  function follow(fragment, go) {
    const [, step, nth = 0] = /^#step=(\d+)(?:\.(\d+))?$/.exec(fragment) ?? [];
    const named = firstOf(Number(step)) + Number(nth);
    if (moments[named]?.step === Number(step)) return go(named);
    draw(index);
    const steps = `This page has steps ${moments[0].step} to ${moments[last].step}, and shows step ${moments[index].step}.`;
    if (fragment) complain(`There is no \`${fragment.slice(0, 40).replaceAll("`", "")}\` here. ${steps}`);
  }

  const page = startPage({
    seek,
    seekStep: (step) => follow(`#step=${step}`, seek),
    stepOf: (index) => moments[index].step,
    step: (way) => seek(index + way),
    run: (way) => seek(way > 0 ? last : 0),
    move(motion, way, choices) {
      const stop = stopAmong(run, moments, index, motion, way, choices);
      seek(stop.index, stop.scope);
    },
    find(kind, way) {
      const next = nextEvent(chart, kind, index, way);
      if (next === undefined) complain(`There is no ${way > 0 ? "later" : "earlier"} ${kind ?? "event"}.`);
      else seek(next);
    },
    panels: [showCode, ({ now }) => showOutput(run.output, now.output)],
  });

  document.title = `${run.title} · sparcwalk`;
  byId("title").textContent = run.title;
  byId("machine").textContent = `${moments[0].arch}, ${moments[0].windows.count} windows`;
  byId("steps").textContent = `of ${moments[last].step}`;
  byId("instructions").hidden = run.files.length === 0;
  byId("output-panel").hidden = run.output.length === 0;
  byId("heap-panel").hidden = moments.every((it) => it.heap.length === 0);
  byId("tasks-tab").hidden = moments.every((it) => it.others.count === 0);
  window.onhashchange = () => follow(location.hash, draw);
  follow(location.hash, draw);
  document.body.dataset.ready = "";
}

unpackRun().then(startRecording);
