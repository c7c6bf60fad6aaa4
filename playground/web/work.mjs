// The reader's work, in a link and in the browser's storage. What comes from either is not trusted.

export const ARCHITECTURES = ["", "v8", "v8plus", "v9"];
export const ENVIRONMENTS = ["linux", "course", "isem", "bare"];
export const MOST_SOURCE_BYTES = 1 << 20;

/** @param {string} name */
export function lessonNamed(name) {
  return LESSONS.find((it) => it.name === name);
}

/**
 * @param {Lesson} lesson
 * @returns {Work}
 */
export function workOn({ name, source, windows }) {
  return { lesson: name, source, windows, arch: "", environment: "linux", input: "", hasInputEnded: false, edits: [], breakpoints: [], index: null };
}

/** @param {string} text */
async function pack(text) {
  const packed = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const binary = Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @param {string} packed */
async function unpack(packed) {
  const bytes = new Blob([bytesOf(packed.replaceAll("-", "+").replaceAll("_", "/"))]).stream().pipeThrough(new DecompressionStream("deflate"));
  const reader = bytes.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let part; !(part = await reader.read()).done; text += part.value) {
    if (text.length > MOST_SOURCE_BYTES) throw new Error("it is too long");
  }
  return text;
}

/**
 * Format 1 of a link. What is as the lesson has it is left out.
 * @param {Work} work
 */
export async function fragmentOf(work) {
  const plain = workOn(lessonNamed(work.lesson) ?? LESSONS[0]);
  const fields = {
    v: 1,
    lesson: work.lesson,
    windows: work.windows,
    arch: work.arch,
    env: work.environment !== plain.environment && work.environment,
    step: work.index === null ? "" : String(work.index),
    breaks: work.breakpoints.join("."),
    input: work.input && (await pack(work.input)),
    eof: Number(work.hasInputEnded),
    edits: work.edits.length && (await pack(JSON.stringify(work.edits))),
    source: work.source !== plain.source && (await pack(work.source)),
  };
  return `#${new URLSearchParams(Object.entries(fields).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])))}`;
}

/**
 * The work that a link carries, and the names of the fields that could not be read.
 * @param {string} fragment
 */
export async function workOfFragment(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const work = workOn(lessonNamed(fields.get("lesson") ?? "") ?? LESSONS[0]);
  /** @type {<T>(value: T, isGood: boolean) => T} */
  const checked = (value, isGood) => {
    if (!isGood) throw new Error("it is out of range");
    return value;
  };
  const number = (/** @type {string} */ text) => checked(Number(text), /^\d{1,15}$/.test(text));
  const isEdit = (/** @type {unknown} */ it) => Array.isArray(it) && Number.isSafeInteger(it[0]) && it[0] >= 0 && typeof it[1] === "object";
  /** @type {Map<string, (text: string) => unknown>} */
  const readers = new Map(Object.entries({
    v: (/** @type {string} */ text) => checked(text, text === "1"),
    lesson: (/** @type {string} */ text) => checked(text, text === work.lesson),
    windows: (/** @type {string} */ text) => (work.windows = checked(number(text), number(text) >= 3 && number(text) <= 32)),
    arch: (/** @type {string} */ text) => (work.arch = checked(text, ARCHITECTURES.includes(text))),
    env: (/** @type {string} */ text) => (work.environment = checked(text, ENVIRONMENTS.includes(text))),
    step: (/** @type {string} */ text) => (work.index = number(text)),
    breaks: (/** @type {string} */ text) => (work.breakpoints = text.split(".").map(number)),
    input: async (/** @type {string} */ text) => (work.input = await unpack(text)),
    eof: (/** @type {string} */ text) => (work.hasInputEnded = checked(true, text === "1")),
    edits: async (/** @type {string} */ text) => {
      const edits = JSON.parse(await unpack(text));
      work.edits = checked(edits, edits.every(isEdit));
    },
    source: async (/** @type {string} */ text) => (work.source = await unpack(text)),
  }));
  const unread = [];
  for (const [name, text] of fields) {
    try {
      await checked(readers.get(name), readers.has(name))?.(text);
    } catch {
      unread.push(name);
    }
  }
  return { work, unread };
}

/**
 * A browser may refuse storage, and then the address bar alone keeps the work.
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} name
 * @param {Work} work
 */
export function keep(storage, name, work) {
  try {
    window[storage].setItem(`sparcwalk-1:${name}`, JSON.stringify(work));
  } catch {}
}

/**
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} name
 * @returns {Work | null}
 */
export function kept(storage, name) {
  try {
    return JSON.parse(window[storage].getItem(`sparcwalk-1:${name}`) ?? "null");
  } catch {
    return null;
  }
}
