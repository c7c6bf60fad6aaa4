// What the page is given. `Frame` and its parts are those of schemas/dump.schema.json.

/** A number in hex, after `0x`. */
type Hex = string;
/** A file of `Run.files`, and a line of it. */
type Line = [file: number, line: number];
type Row = [address: Hex, label: string | null, text: string, line: Line | null];

interface Run {
  title: string;
  about: string | null;
  machine: string;
  notes: string[];
  misses: string[];
  violations: { moment: number; rule: string; source: string | null; message: string }[];
  rings: Record<number, string>;
  files: { name: string; lines: string[] }[];
  blocks: Row[][];
  /** Base64. */
  output: string;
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
  pc: Hex;
  codes: number;
  word: number;
  code: number[];
  lines: Record<number, Line | undefined>;
  windows: { count: number; counts_up: boolean; live: number[]; invalid: number[] };
  depth: number;
  stack: {
    thread: number;
    status?: { name: string };
    end: string;
    end_message: string;
    violations: { rule: string; frame: number; message: string }[];
  };
  heap: Generation[];
  /** By level: 0 is the oldest frame, and `depth - 1` the youngest. */
  frames: Record<number, Frame | undefined>;
  /** A VM's own stacks, as they were at the last step where they were settled. */
  software: { step?: number; dump?: { settled: boolean; processes: Process[]; shortfall: string | null } };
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
  index: number;
  /** The frame whose registers and line are shown; by default the youngest. */
  level: number | null;
  picked: PickedRegister | null;
  /** The frames that were opened or shut by hand. */
  opened: Map<number, boolean>;
  disassembles: boolean;
  hex: boolean;
}

/** Every name and place that one physical register has. */
interface RegisterPath {
  names: PickedRegister[];
  slot: { level: number; address: Hex } | null;
  part: { window: number; name: "ins" | "locals" } | null;
  stations: (string | Node)[][];
}

/** All that a panel needs to draw itself. */
interface Scene {
  run: Run;
  now: Moment;
  /** The moment before, or the same one at the start. */
  before: Moment;
  /** The level of the frame that is shown. */
  level: number;
  path: RegisterPath | null;
  choices: Choices;
  choose(change: Partial<Choices>): void;
}
