// The worker, which owns the simulator. The page never waits for it.

import { Refusal, startEngine } from "./engine.mjs";
import { Runner } from "./runner.mjs";

/** How long it works on a command before it looks for another, so that quick keys all count. */
const PATIENCE_MS = 25;

/** @type {Watching} */
const watching = { lines: [], memory: null };
/** @type {WebAssembly.Module} */
let module;
/** @type {Runner | undefined} */
let runner;
/** What is to go on once the program has its input. */
let interrupted = /** @type {Parameters<Runner["travel"]>[0] | undefined} */ (undefined);
/** Commands begin in the order given. */
let queue = Promise.resolve();
let waiting = 0;
let isTravelling = false;

/** @param {Update} update */
const tell = (update) => postMessage(update);

/** Lets messages in. A timer would be held back for milliseconds. */
function breathe() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/**
 * Runs a job to its end, unless it takes long and another command is waiting.
 * @param {Generator<void, void>} job
 */
async function perform(job, patience = PATIENCE_MS) {
  for (let since = performance.now(); !job.next().done; ) {
    if (performance.now() - since < patience) continue;
    await breathe();
    if (waiting) return;
    since = performance.now();
  }
}

/**
 * @param {Runner} runner
 * @param {Parameters<Runner["travel"]>[0]} command
 */
function* go(runner, command) {
  isTravelling = true;
  const stop = yield* runner.travel(command);
  while (!runner.ask("approach", Math.max(0, stop.index))) yield;
  isTravelling = false;
  const { first, last, limit } = runner.extent;
  const isMissing = command.do === "seek" && command.isNamed && (stop.index < first || (limit && stop.index > last));
  runner.show(stop, { complaint: isMissing ? `There is no step ${stop.index}: this run has steps ${first} to ${limit ? last : "its end"}.` : undefined });
  interrupted = command.do !== "seek" && command.way > 0 && runner.at.index === runner.extent.last ? command : undefined;
}

/**
 * @param {Runner} runner
 * @param {Work} work
 */
function* restore(runner, { input, hasInputEnded, edits, index }) {
  runner.ask("input", { text: input, ends: hasInputEnded });
  runner.preview(0);
  runner.show({ index: 0, scope: 0 }, { isBusy: edits.length > 0 || index !== null });
  try {
    for (const [step, edit] of edits) {
      yield* runner.seek(step);
      runner.edit(step, edit);
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return runner.show(runner.at, { complaint: `An edit cannot be made again: ${error.message}.` });
  }
  if (index !== null || edits.length) yield* go(runner, { do: "seek", index: index ?? 0, isNamed: index !== null });
}

/** @param {Extract<Command, { do: "load" }>} command */
async function load({ work, files, codeMaps }) {
  [runner, interrupted, isTravelling] = [undefined, undefined, false];
  const ask = await startEngine(module);
  for (const [name, bytes] of files) ask("hold", name, bytes);
  const { arch, windows, environment } = work;
  /** @type {Note[]} */
  let notes;
  try {
    notes = ask("load", { file: files[0][0], arch: arch || null, windows, environment, code_maps: codeMaps });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notes = [{ severity: "error", place: null, marked: ["", ""], message: error.message, hints: [] }];
  }
  tell({ notes, isBusy: false });
  if (notes.some((it) => it.severity === "error")) return;
  runner = new Runner(ask, watching, tell);
  await perform(restore(runner, work));
}

/** @param {Command} command */
async function obey(command) {
  if (command.do === "load") return load(command);
  if (!runner) return;
  if (command.do === "pause") {
    if (isTravelling) await perform(go(runner, { do: "seek", index: runner.reached }));
    else runner.show(runner.at, { hasMoved: false });
  } else if (command.do === "edit") {
    isTravelling = false;
    runner.edit(runner.now.step, command.edit);
    runner.show({ index: runner.now.step, scope: 0 });
  } else if (command.do === "input") {
    const waitsAt = runner.extent.last;
    runner.ask("input", command);
    runner.preview(waitsAt);
    await perform(go(runner, interrupted ?? { do: "seek", index: runner.at.index }));
  } else {
    await perform(go(runner, command));
  }
}

/** @param {unknown} error */
function fail(error) {
  isTravelling = false;
  if (error instanceof Refusal) return tell({ complaint: error.message, isBusy: false });
  runner = undefined;
  const message = `The simulator has failed, perhaps for lack of memory (${error}). Edit the program to start again.`;
  tell({ notes: [{ severity: "error", place: null, marked: ["", ""], message, hints: [] }], isBusy: false });
}

/** @param {MessageEvent<{ packed: Uint8Array<ArrayBuffer> } | { watching: Partial<Watching> } | Command>} event */
onmessage = ({ data }) => {
  if ("packed" in data) {
    const unpacked = new Response(new Response(data.packed).body?.pipeThrough(new DecompressionStream("gzip")));
    queue = unpacked.arrayBuffer().then(WebAssembly.compile).then((compiled) => void (module = compiled), fail);
  } else if ("watching" in data) {
    Object.assign(watching, data.watching);
  } else {
    waiting++;
    queue = queue.then(async () => {
      waiting--;
      await obey(data);
      if (runner && !waiting) await perform(runner.catchUp(), 0);
    }).catch(fail);
  }
};
