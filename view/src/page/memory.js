// A few lines of memory, around what was used last or what the reader asks for.

/** As in `memory.rs`. */
const BLOCK_BYTES = 128n;
const MEMORY_LINES = 12;

/** The address that was used last, as far as the page has seen. */
let lastUsed = /** @type {Hex | undefined} */ (undefined);

/**
 * A word of four bytes, in hex, if the moment holds it in a block or in a frame.
 * @param {Moment} moment
 * @param {bigint} address
 */
function wordAt(moment, address) {
  const offset = address % BLOCK_BYTES;
  const block = moment.memory[`0x${(address - offset).toString(16)}`];
  if (block) return block.slice(2 * Number(offset), 2 * Number(offset) + 8);
  const frame = framesOf(moment).findLast((it) => BigInt(it.frame.sp) <= address && it.frame.slots)?.frame;
  const slot = frame?.slots?.findLast((it) => BigInt(it.address) <= address);
  const past = slot && Number(address - BigInt(slot.address));
  if (!slot || past === undefined || past >= slot.count * moment.word) return undefined;
  return slot.value.slice(2).padStart(2 * moment.word, "0").slice(2 * (past % moment.word)).slice(0, 8);
}

/**
 * Looks at a number, a global, or what a register of the shown frame points to.
 * @param {Scene} scene
 * @param {string} text
 */
function lookAt(scene, text) {
  const number = Array.from({ length: 32 }, (_, it) => registerName(it)).indexOf(text);
  const held = number < 0 ? undefined : registerValue(scene.now, { level: scene.level, number });
  const bias = scene.now.word === 8 && ["%sp", "%fp"].includes(text) ? 2047 : 0;
  const named = held ?? scene.now.globals.find((it) => it.name === text)?.home ?? text;
  if (text && !/^(0x[\da-f]{1,16}|\d{1,19})$/i.test(named)) return complain("Give an address, a register such as `%sp`, or the name of a global.");
  scene.choose({ address: text ? plus(named, bias) : null });
}

/** @param {Scene} scene */
function showMemory(scene) {
  const { now, before, choices } = scene;
  const field = /** @type {HTMLInputElement} */ (byId("address"));
  byId("look").onsubmit = (event) => (event.preventDefault(), lookAt(scene, field.value.trim()));
  if (document.activeElement !== field) field.value = choices.address ?? "";
  const isHeld = lastUsed && wordAt(now, BigInt(lastUsed) & ~3n);
  const wanted = choices.address ?? (isHeld ? lastUsed : undefined) ?? now.frames[now.depth - 1]?.sp ?? "0x0";
  const start = BigInt(wanted) & (choices.address || !isHeld ? ~3n : ~(BLOCK_BYTES - 1n));
  let lacksSome = false;
  const lines = Array.from({ length: MEMORY_LINES }, (_, line) => {
    const addresses = [0, 4, 8, 12].map((offset) => start + BigInt(16 * line + offset));
    const words = addresses.map((address) => wordAt(now, address));
    lacksSome ||= words.includes(undefined);
    const cells = addresses.flatMap((address, index) => {
      const [word, was] = [words[index], wordAt(before, address)];
      const isUsed = now.used.some((it) => BigInt(it.start) < address + 4n && address < BigInt(it.end));
      const text = word && choices.base === "decimal" ? String(parseInt(word, 16) | 0).padStart(8) : (word ?? "????????");
      return [" ", element("span", `${isUsed ? "used" : ""} ${word && was && word !== was ? "changed" : ""}`, text)];
    });
    const bytes = words.flatMap((word) => (word ?? "3f3f3f3f").match(/../g) ?? []).map((it) => parseInt(it, 16));
    const text = String.fromCharCode(...bytes.map((byte) => (byte >= 32 && byte < 127 ? byte : 46)));
    return element("div", "", element("span", "faint", addresses[0].toString(16).replace(/.+(.{7})(?<=.{9})$/, "…$1")), ...cells, " ", element("span", "faint", text));
  });
  redraw(byId("memory"), ...lines);
  const name = now.globals.find((it) => it.home === wanted)?.name ?? heapPlace(now, wanted);
  redraw(byId("looked"), [name, lacksSome && "?: not recorded"].filter(Boolean).join("; "));
}
