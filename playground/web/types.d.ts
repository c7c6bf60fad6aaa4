// What the playground's page, its worker and its WebAssembly module say to each other.

/** A change to a paused run. Frames count from the youngest. */
type Edit =
  | { register: { frame: number; name: string; value: string } }
  | { word: { address: Hex; value: string } }
  | { deoptimize: { frame: number } };

/** An error or a warning of the assembler. */
interface Note {
  severity: "error" | "warning";
  place: [file: string, line: number] | null;
  marked: [before: string, words: string];
  message: string;
  hints: string[];
}

/** The moments that are known to exist, and what keeps the run from going past the last. */
interface Extent {
  first: number;
  last: number;
  limit: "input" | "exit" | "fault" | null;
}

type Filter = { depth: number } | { lines: [file: string, line: number][] };

interface Scan {
  /** For each: its step, thread, depth and spot, and 1 for a spill plus 2 for a fill. */
  places: number[];
  end: [step: number, depth: number, spills: number, fills: number];
  tables: Tables;
  extent: Extent;
}

interface Shown {
  index: number;
  patches: string;
  tables: Tables;
  extent: Extent;
  /** The console from an offset on. */
  output: [from: number, bytes: number[]];
  notes: string[];
}

/** Each request of the module, with its argument and its answer. */
interface Requests {
  hold: [path: string, null];
  load: [{ file: string; arch: string | null; windows: number; environment: string; code_maps: string[] }, Note[]];
  replay: [path: string, { snapshot: string; misses: string[] }];
  input: [{ text: string; ends: boolean }, null];
  edit: [{ step: number; edit: Edit }, null];
  approach: [step: number, isNear: boolean];
  scan: [{ from: number; to: number; filter: Filter }, Scan];
  show: [{ index: number; memory: Hex | null }, Shown];
  audit: [steps: number, { checked: number | null; violations: Run["violations"]; tables: Tables }];
}

/** All that a link carries, and that a reload keeps. */
interface Work {
  lesson: string;
  source: string;
  windows: number;
  arch: string;
  environment: string;
  input: string;
  hasInputEnded: boolean;
  edits: [step: number, edit: Edit][];
  breakpoints: number[];
  /** The moment's index; by default the first. */
  index: number | null;
}

interface Lesson {
  name: string;
  title: string;
  html: string;
  source: string;
  windows: number;
  codeMap: string | null;
}

/** The program comes first. */
type Files = [name: string, bytes: Uint8Array][];

/** What the page asks of the worker. Each ends whatever the last was still doing. */
type Command =
  | { do: "load"; work: Work; files: Files; codeMaps: string[] }
  | { do: "seek"; index: number; isNamed?: boolean }
  | { do: "step"; way: Way }
  | { do: "move"; motion: Motion; way: Way; choices: Pick<Choices, "level" | "scope" | "disassembles"> }
  | { do: "find"; kind: EventKind | null; way: Way }
  | { do: "run"; way: Way }
  | { do: "input"; text: string; ends: boolean }
  | { do: "edit"; edit: Edit }
  | { do: "pause" };

/** What the page may set at any time. */
interface Watching {
  lines: [file: string, line: number][];
  memory: Hex | null;
}

/** What the worker tells the page. */
interface Update {
  /** A program has been loaded, with these errors or warnings. */
  notes?: Note[];
  /** What has been added to the tables. */
  tables?: Tables;
  picture?: Stop & { now: Moment; before: Moment; output: Shown["output"]; notes: string[]; hasMoved: boolean };
  extent?: Extent;
  chart?: Chart;
  audit?: { checked: number | null; violations: Run["violations"] };
  edits?: Work["edits"];
  isBusy?: boolean;
  complaint?: string;
}

/** Set by `build.mjs`. */
declare const LESSONS: Lesson[];
declare const WORKER_SOURCE: string;
