// What the page is given. `Frame` and its parts are those of schemas/dump.schema.json.

/** A number in hex, after `0x`. */
type Hex = string;
/** A file of `Run.files`, and a line of it. */
type Line = [file: number, line: number];
type Row = [address: Hex, label: string | null, text: string, line: Line | null];

/** What moments refer to by number. */
interface Tables {
  rings: Record<number, string>;
  files: { name: string; lines: string[] }[];
  blocks: Row[][];
  spots: Spot[];
}

interface Run extends Tables {
  title: string;
  about: string | null;
  notes: string[];
  misses: string[];
  violations: { moment: number; rule: string; source: string | null; line: Line | null; message: string }[];
  output: Uint8Array;
}

/** Where in the source an instruction is. `spot.rs` explains each field. */
interface Spot {
  line: Line | null;
  row: Hex | null;
  begins: boolean;
  is_stmt: boolean;
  is_prologue: boolean;
  is_in_call: boolean;
  function: string | null;
  inlined: [copy: string, call: Line | null][];
  entered: number;
}

interface Moment {
  cause: "start" | "instruction" | "edit" | "fault" | "exit";
  executed: string | null;
  sentence: string;
  delay_slot: "here" | "next" | null;
  output: number;
  step: number;
  spills: number;
  fills: number;
  managed: { deopts: number; collections: number } | null;
  arch: string;
  pc: Hex | null;
  codes: number | null;
  used: { start: Hex; end: Hex }[];
  word: number;
  code: number[];
  spots: Record<number, number | undefined>;
  windows: { count: number; counts_up: boolean; live: number[]; invalid: number[] };
  depth: number;
  stack: {
    thread: number;
    name?: string;
    status?: { name: string };
    end: string;
    end_message: string;
    violations: { rule: string; frame: number; message: string }[];
  };
  heap: Generation[];
  becomes: [object: Hex, was: string, is: string][];
  globals: Variable[];
  floats: { words: number[]; fsr: Hex } | null;
  /** Blocks of memory, in hex, by their addresses. */
  memory: Record<Hex, string | undefined>;
  others: { count: number; tasks: Task[] };
  /** By level: 0 is the oldest frame, and `depth - 1` the youngest. */
  frames: Record<number, Frame | undefined>;
  /** A VM's own stacks, as they were at the last step where they were settled. */
  software: { step?: number; dump?: { settled: boolean; processes: Process[]; shortfall: string | null } };
}

interface Task {
  number: number;
  name: string | null;
  status: string | null;
  suspended: boolean;
  frames: [name: string | null, source: string | null, sp: Hex][];
  end: string | null;
}

interface Process {
  name: string;
  state: string;
  priority: number | null;
  waits_on: string | null;
  end: string;
  end_message: string | null;
  frames: SoftwareFrame[];
  violations: { rule: string; frame: number; message: string }[];
}

interface SoftwareFrame {
  function: string | null;
  kind: string;
  page: number | null;
  address: Hex;
  size: number | null;
  ip: Hex | null;
  bci: number | null;
  slots: SoftwareSlot[];
}

interface SoftwareSlot {
  name: string;
  word: number | null;
  value: Hex;
  meaning: string | null;
}

interface Generation {
  name: string;
  start: Hex;
  used: number;
  marked_decks: number;
  marked_cards: number;
  cards: { address: Hex; mark: Hex }[];
}

interface Frame {
  function: string | null;
  kind: string;
  pc: Hex;
  resume?: Hex;
  sp: Hex;
  size: number | null;
  source?: string;
  window: { state: "live"; number: number } | { state: "spilled"; at: Hex } | { state: "missing" };
  shares_window: boolean;
  layout: Region[];
  registers: { home: string; values: Record<string, Hex | undefined> }[];
  inlined?: { function: string; source: string | null; bci?: number; variables: Variable[] }[];
  variables?: Variable[];
  note?: string;
  slots?: Slot[];
  deoptimized?: boolean;
  blob?: string;
  complete?: boolean;
  bci?: number | null;
  deopt_handler?: Hex | null;
  original_pc?: Hex | null;
  roots?: { place: string; home: string; value: Hex; generation?: string }[] | null;
}

interface Region {
  name: string;
  offset: number;
  size: number;
}

interface Variable {
  name: string;
  type: string;
  place: string | null;
  found?: string;
  home: string | null;
  value: string | null;
  unknown?: string;
}

interface Slot {
  place: string;
  address: Hex;
  name: string;
  value: Hex;
  stale: boolean;
  count: number;
}

/** A register, by its number from `%g0` to `%i7`, of the frame at a level. */
interface PickedRegister {
  level: number;
  number: number;
}

/** What the reader has chosen to see. */
interface Choices {
  /** The frame whose registers, variables and line are shown; by default the youngest. */
  level: number | null;
  /** How many of its inlined calls, from the innermost, lie above the one that is shown. */
  scope: number;
  picked: PickedRegister | null;
  /** The register or stack word that was picked last. */
  cell: PickedRegister | Hex | null;
  /** The frames that were opened or shut by hand. */
  opened: Map<number, boolean>;
  disassembles: boolean;
  base: "mixed" | "hex" | "decimal";
  tab: string;
  /** Where the memory panel looks; by default at what was used last. */
  address: Hex | null;
}

type Way = 1 | -1;
type Motion = "into" | "over" | "out";
type EventKind = "spill" | "fill" | "edit" | "collection" | "deoptimization" | "become" | "violation";

/** As much of a moment as a motion looks at. */
interface Place {
  thread: number;
  depth: number;
  spot: Spot;
}

/** The frame that a motion acts on. */
interface Focus extends Place {
  scope: number;
  isYoungest: boolean;
  /** It goes by instructions, and not by lines. */
  lacksLines: boolean;
}

/** Where a motion ends. */
interface Stop {
  index: number;
  scope: number;
}

/** The run as the timeline draws it. */
interface Chart {
  first: number;
  last: number;
  depths: [index: number, depth: number][];
  events: Partial<Record<EventKind, number[]>>;
}

/** One moment of a run, to be shown. */
interface Showing extends Stop {
  run: Run;
  chart: Chart;
  now: Moment;
  /** The moment before, or the same one at the start. */
  before: Moment;
  isLast: boolean;
  hasVariables: boolean;
}

/** What moves through a run, be it recorded or live. Each call leads to a new `Showing`. */
interface Driver {
  seek(index: number): void;
  seekStep(step: number): void;
  stepOf(index: number): number;
  step(way: Way): void;
  move(motion: Motion, way: Way, choices: Choices): void;
  /** To the next event of a kind, or of any. */
  find(kind: EventKind | null, way: Way): void;
  /** To one end of the run. */
  run(way: Way): void;
  /** Draws the code, and whatever else only this page has. */
  panels: ((scene: Scene) => void)[];
}

/** Every name and place that one physical register has. */
interface RegisterPath {
  names: PickedRegister[];
  slot: { level: number; address: Hex } | null;
  part: { window: number; name: "ins" | "locals" } | null;
  stations: (string | Node)[][];
}

/** All that a panel needs to draw itself. */
interface Scene extends Showing {
  /** The level of the frame that is shown. */
  level: number;
  /** The moment is another than when the page was last drawn. */
  hasMoved: boolean;
  path: RegisterPath | null;
  choices: Choices;
  choose(change: Partial<Choices>): void;
  driver: Driver;
}

/** What is written beside a line, or beside the instruction at an address. */
interface CodeMark {
  key: number | Hex;
  kind: "here" | "past" | "beside" | "wrong";
  label: string;
}
