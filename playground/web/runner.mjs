// Moves through a live run, in slices short enough that the next command can end the last.

import { Refusal } from "./engine.mjs";

/** How many steps are taken one by one on loading, so that the timeline of a short run is whole. */
const PREVIEW_STEPS = 10_000;
/** The most steps in a slice, when each is looked at and when none is. */
const [CLOSE_SLICE, FAST_SLICE] = [20_000, 1_000_000];
/** How many steps are checked at a time. */
const AUDIT_SLICE = PREVIEW_STEPS + 1000;
const PICTURE_INTERVAL_MS = 120;
const EVERY_STEP = { depth: 2 ** 30 };

/** @returns {Tables} */
export const noTables = () => ({ rings: {}, files: [], blocks: [], spots: [] });

/**
 * @param {Tables} tables
 * @param {Tables} more
 */
export function extend(tables, more) {
  Object.assign(tables.rings, more.rings);
  for (const name of /** @type {const} */ (["files", "blocks", "spots"])) {
    for (const item of more[name]) /** @type {unknown[]} */ (tables[name]).push(item);
  }
}

/** Each of its generators yields between slices, and gives the stop that it found. */
export class Runner {
  tables = noTables();
  /** What the page has yet to get of them. */
  unsent = noTables();
  /** @type {Extent} */
  extent = { first: 0, last: 0, limit: null };
  /** @type {Chart} */
  chart = { first: 0, last: 0, depths: [], events: { spill: [], fill: [] } };
  /** The end of the furthest scan. */
  charted = /** @type {Scan["end"]} */ ([0, 0, 0, 0]);
  isChartSent = false;
  /** @type {Work["edits"]} */
  edits = [];
  /** @type {Run["violations"]} */
  violations = [];
  /** How far the checks have come. */
  audited = 0;
  /** @type {Stop} */
  at = { index: 0, scope: 0 };
  now = /** @type {Moment} */ (/** @type {unknown} */ (BLANK_MOMENT));
  /** How far the command under way has come. */
  reached = 0;
  pictureTime = 0;

  /**
   * @param {Awaited<ReturnType<typeof import("./engine.mjs").startEngine>>} ask
   * @param {Watching} watching
   * @param {(update: Update) => void} tell
   */
  constructor(ask, watching, tell) {
    this.ask = ask;
    this.watching = watching;
    this.tell = tell;
  }

  /** @param {{ tables: Tables, extent?: Extent }} answer */
  learn({ tables, extent }) {
    extend(this.tables, tables);
    extend(this.unsent, tables);
    this.extent = extent ?? this.extent;
  }

  /**
   * The places after `from`, up to `to`. Those that are new go on the chart.
   * @param {number} from
   * @param {number} to
   * @param {Filter} filter
   */
  scan(from, to, filter) {
    const scan = this.ask("scan", { from, to, filter });
    this.learn(scan);
    const places = Array.from({ length: scan.places.length / 5 }, (_, nth) => {
      const [index, thread, depth, spot, traffic] = scan.places.slice(5 * nth, 5 * nth + 5);
      return { index, thread, depth, spot: this.tables.spots[spot], traffic };
    });
    const [[known, , spills, fills], [index, depth, ...counts]] = [this.charted, scan.end];
    if (index > known) {
      const isClose = filter === EVERY_STEP && from <= known && to <= this.extent.first + 2 * PREVIEW_STEPS;
      const whole = { index, depth, traffic: Number(counts[0] > spills) + 2 * Number(counts[1] > fills) };
      for (const place of isClose ? places.filter((it) => it.index > known) : [whole]) {
        if (place.depth !== this.chart.depths.at(-1)?.[1]) this.chart.depths.push([place.index, place.depth]);
        if (place.traffic & 1) this.chart.events.spill?.push(place.index);
        if (place.traffic & 2) this.chart.events.fill?.push(place.index);
      }
      [this.charted, this.isChartSent] = [scan.end, false];
    }
    return places;
  }

  /**
   * Charts the steps that follow one, in place of all that was known of them.
   * @param {number} from
   */
  preview(from) {
    this.chart.depths = this.chart.depths.filter(([index]) => index < from);
    for (const kind of /** @type {const} */ (["spill", "fill"])) this.chart.events[kind] = this.chart.events[kind]?.filter((it) => it <= from);
    const scan = this.ask("scan", { from, to: from, filter: EVERY_STEP });
    this.learn(scan);
    const first = this.extent.first;
    if (from < first) return void this.preview(first);
    [this.charted, this.isChartSent] = [scan.end, false];
    this.chart.depths.push([from, scan.end[1]]);
    this.scan(from, from + PREVIEW_STEPS, EVERY_STEP);
  }

  /** @param {number} steps */
  audit(steps) {
    const { checked, violations, tables } = this.ask("audit", steps);
    this.learn({ tables });
    if (violations.length !== this.violations.length) this.isChartSent = false;
    [this.violations, this.audited] = [violations, checked ?? this.extent.last];
    return { checked, violations };
  }

  /** @param {Update} update */
  send(update) {
    const { first, last } = this.extent;
    const events = { ...this.chart.events, edit: this.edits.map(([step]) => step), violation: this.violations.map((it) => it.moment) };
    const chart = this.isChartSent && this.chart.last === last ? undefined : (this.chart = { ...this.chart, first, last, events });
    this.tell({ ...update, tables: this.unsent, extent: this.extent, chart, edits: this.edits });
    [this.unsent, this.isChartSent] = [noTables(), true];
  }

  /**
   * Sends the picture of a moment that is near.
   * @param {Stop} stop
   * @param {{ isBusy?: boolean, hasMoved?: boolean, complaint?: string }} [manner]
   */
  show({ index, scope }, { isBusy = false, hasMoved = true, complaint } = {}) {
    const shown = this.ask("show", { index: Math.max(0, index), memory: this.watching.memory });
    this.learn(shown);
    const moments = momentsAfter(this.now, shown.patches.trimEnd().split("\n"));
    [this.now, this.at] = [moments[moments.length - 1], { index: shown.index, scope }];
    const picture = { ...this.at, now: this.now, before: moments.at(-2) ?? this.now, output: shown.output, notes: shown.notes, hasMoved };
    this.send({ picture, audit: this.audit(isBusy || this.extent.last - this.audited <= AUDIT_SLICE ? AUDIT_SLICE : 0), isBusy, complaint });
    this.pictureTime = performance.now();
  }

  /**
   * Notes how far a command has come, and now and then shows it.
   * @param {number} index
   */
  pass(index) {
    this.reached = index;
    // Two steps on, the picture needs no going back.
    if (performance.now() - this.pictureTime > PICTURE_INTERVAL_MS) this.show({ index: index + 2, scope: 0 }, { isBusy: true });
  }

  /** Checks the steps that the pictures have run ahead of. */
  *catchUp() {
    for (let sent = performance.now(); this.audited < this.extent.last; ) {
      yield;
      const audit = this.audit(AUDIT_SLICE);
      if (audit.checked !== null && performance.now() - sent < PICTURE_INTERVAL_MS) continue;
      this.send({ audit });
      sent = performance.now();
    }
  }

  /** @param {number} index */
  *seek(index) {
    const from = this.charted[0];
    if (index > from + 1) yield* this.search(1, { lines: [] }, () => undefined, index, from);
    while (!this.ask("approach", Math.max(0, index))) yield;
    return { index, scope: 0 };
  }

  /**
   * The first stop among the places that pass a filter, or else the end.
   * @param {Way} way
   * @param {Filter} filter
   * @param {(place: ReturnType<Runner["scan"]>[number], index: number) => Stop | undefined} stopper
   * @param {number} [end]
   * @returns {Generator<void, Stop>}
   */
  *search(way, filter, stopper, end = way > 0 ? Infinity : this.extent.first, start = this.at.index) {
    const most = "depth" in filter ? CLOSE_SLICE : FAST_SLICE;
    for (let [at, size] = [start, 64]; (end - at) * way > 0; size *= 2) {
      // Slices that grow with the run give the chart the same detail all along.
      const length = Math.min(size, most, Math.abs(end - at), way > 0 ? Math.max(256, at >> 5) : most);
      const [from, to] = way > 0 ? [at, at + length] : [Math.max(0, at - length - 1), at - 1];
      while (!this.ask("approach", from)) yield;
      const places = this.scan(from, to, filter);
      for (const place of way > 0 ? places : places.reverse()) {
        const stop = stopper(place, place.index);
        if (stop) return stop;
      }
      at += way * length;
      if (way > 0 && this.extent.limit && at >= this.extent.last) return { index: Math.min(end, this.extent.last), scope: 0 };
      this.pass(at);
      yield;
    }
    return { index: end, scope: 0 };
  }

  /**
   * @param {Extract<Command, { do: "seek" | "step" | "move" | "find" | "run" }>} command
   * @returns {Generator<void, Stop>}
   */
  *travel(command) {
    const { index } = this.at;
    [this.reached, this.pictureTime] = [index, performance.now()];
    if (command.do === "seek") return yield* this.seek(command.index);
    if (command.do === "step") return { index: index + command.way, scope: 0 };
    const { way } = command;
    if (command.do === "run") return yield* this.search(way, { lines: this.watching.lines }, (_, index) => ({ index, scope: 0 }));
    if (command.do === "move") {
      const plan = planMotion(command.motion, way, focusOf(this.tables, this.now, command.choices, command.motion), index);
      return "index" in plan ? plan : yield* this.search(way, { depth: plan.deepest }, plan.stopper);
    }
    const { kind } = command;
    const marked = [...(kind === "edit" || !kind ? this.edits.map(([step]) => step) : []), ...(kind === "violation" || !kind ? this.violations.map((it) => it.moment) : [])];
    const next = marked.filter((it) => (it - index) * way > 0).sort((one, other) => (one - other) * way)[0];
    const traffic = kind === "spill" ? 1 : kind === "fill" ? 2 : kind ? 0 : 3;
    /** @type {Stop | undefined} */
    let found;
    if (traffic) yield* this.search(way, EVERY_STEP, (place, index) => (found = place.traffic & traffic ? { index, scope: 0 } : undefined), next);
    if (found || next !== undefined) return found ?? (yield* this.seek(next));
    this.show(yield* this.seek(index));
    throw new Refusal(`There is no ${way > 0 ? "later" : "earlier"} ${kind ?? "event"}.`);
  }

  /**
   * @param {number} step
   * @param {Edit} edit
   */
  edit(step, edit) {
    this.ask("edit", { step, edit });
    this.edits = [...this.edits.filter(([at]) => at <= step), [step, edit]];
    this.audited = 0;
    this.preview(step);
  }
}
