// The frames, youngest first, so that addresses rise down the page.

const SAVE_AREA_WORDS = 16;
const ARGUMENT_HOMES = 6;
const LONGEST_SPLIT_RUN = 8;
/** Up to this many, the youngest frame has room to stay open beside another. */
const FEW_FRAMES = 5;

/** The frames that are open unless the reader says otherwise. Picking a frame leaves them be. */
let usuallyOpen = /** @type {(number | undefined)[]} */ ([]);
/** The slot of the picked register, when the stack was last drawn. */
let followedSlot = /** @type {Hex | undefined} */ (undefined);

/** @param {Frame | undefined} frame */
function windowText(frame) {
  if (frame?.window.state === "live") return `${frame.shares_window ? "shares" : "in"} w${frame.window.number}`;
  return frame?.window.state === "spilled" ? "spilled" : "not captured";
}

/**
 * @param {Frame} frame
 * @param {Hex} address
 */
function aboveSp(frame, address) {
  return Number(address) - Number(frame.sp);
}

/**
 * A dump joins equal words. A short run is easier to follow with a line for each.
 * @param {Slot} slot
 * @param {number} word
 * @returns {Slot[]}
 */
function wordsOf(slot, word) {
  const [, base, offset] = /^(%\w+)([+-]\d+)$/.exec(slot.place) ?? [];
  if (slot.count === 1 || slot.count > LONGEST_SPLIT_RUN || !base) return [slot];
  return Array.from({ length: slot.count }, (_, index) => {
    const distance = Number(offset) + index * word;
    const place = `${base}${distance < 0 ? "" : "+"}${distance}`;
    return { ...slot, place, address: plus(slot.address, index * word), count: 1 };
  });
}

/**
 * Whether the step changed a word that a frame held before it too.
 * @param {Scene} scene
 * @param {number} level
 * @param {Slot} slot
 */
function slotHasChanged({ now, before }, level, slot) {
  const [old, frame] = [before.frames[level], now.frames[level]];
  if (!old || old === frame || old.sp !== frame?.sp || old.slots?.includes(slot)) return false;
  const offset = aboveSp(old, slot.address);
  const was = old.slots?.findLast((it) => aboveSp(old, it.address) <= offset);
  return was !== undefined && was.value !== slot.value && offset < aboveSp(old, was.address) + was.count * now.word;
}

/**
 * @param {string} key
 * @param {string} what
 * @param {HTMLElement} value
 */
function valueLine(key, what, value) {
  return element("div", "cell line", element("span", "key", key), element("span", "what", what), value);
}

/**
 * @param {Scene} scene
 * @param {number} level
 * @param {Frame} frame
 * @param {Region} region
 */
function regionElement(scene, level, frame, region) {
  const { word } = scene.now;
  const slots = (frame.slots ?? []).flatMap((slot) => wordsOf(slot, word)).filter((slot) => {
    const offset = aboveSp(frame, slot.address) - region.offset;
    return offset >= 0 && offset < region.size;
  });
  const isSaveArea = region.name === "save area";
  const isHomes = region.name === "argument homes" && slots.length === ARGUMENT_HOMES;
  const cells = slots.flatMap((slot, index) => {
    const value = valueElement(scene, slot.value);
    const register = { level, number: LOCALS + aboveSp(frame, slot.address) / word };
    const name = [isHomes ? slot.name.replace("home of argument", "arg") : slot.name, slot.count > 1 && counted(slot.count, "word")].filter(Boolean).join(", ");
    const pickWord = () => scene.choose({ cell: slot.address, picked: null, address: slot.address });
    const cell = isSaveArea
      ? button(`slot-${slot.address}`, "cell", () => pickRegister(scene, register, slot.address), element("span", "key", registerName(register.number)), value)
      : button(`slot-${slot.address}`, "cell line", pickWord, ...valueLine(slot.place, name || "word", value).children);
    cell.title = `${slot.place}, at ${slot.address}: ${slot.name || region.name}${slot.stale ? ", stale" : ""}`;
    cell.dataset.address = slot.address;
    cell.classList.toggle("changed", slotHasChanged(scene, level, slot));
    cell.classList.toggle("picked", scene.path ? scene.path.slot?.address === slot.address : scene.choices.cell === slot.address);
    const next = slots[index + 1];
    const gap = next ? aboveSp(frame, next.address) - aboveSp(frame, slot.address) - slot.count * word : 0;
    return gap > 0 ? [cell, element("div", "more", `${counted(gap, "byte")} not listed`)] : [cell];
  });

  // A part of one word needs no heading, as its line names it.
  if (region.size === word && slots[0]?.name) return element("div", "region", ...cells);
  const drawn = element("div", "region");
  let remark = counted(region.size, "byte");
  if (isSaveArea) {
    const isStale = slots.some((slot) => slot.stale);
    drawn.classList.add(isStale ? "stale" : "holding");
    remark = isStale ? `stale: the registers are ${windowText(frame).replace("shares", "in")}` : "up to date: it holds the registers";
  }
  const title = element("h3", "", element("code", "", `%sp+${region.offset}`), region.name, element("span", "", remark));
  const isGrid = isSaveArea && cells.length === SAVE_AREA_WORDS;
  const shape = isGrid ? `words ${word === 8 ? "wide" : ""}` : isHomes ? "words homes" : "";
  drawn.append(title, element("div", shape, ...cells));
  return drawn;
}

/**
 * The roots that the step changed in a frame, by their places, each as it was.
 * @param {Scene} scene
 * @param {number} level
 */
function movedRoots({ now, before }, level) {
  const [old, frame] = [before.frames[level], now.frames[level]];
  const isMoved = (/** @type {{ place: string, value: Hex }} */ was) => frame?.roots?.some((it) => it.place === was.place && it.value !== was.value);
  const moved = old?.sp === frame?.sp && old?.roots !== frame?.roots ? old?.roots?.filter(isMoved) : [];
  return new Map(moved?.map((it) => [it.place, it.value]));
}

/**
 * @param {Scene} scene
 * @param {number} level
 * @param {Frame} frame
 */
function rootElements(scene, level, frame) {
  if (!frame.roots?.length) return [];
  const moved = movedRoots(scene, level);
  const lines = frame.roots.map((root) => {
    const was = moved.get(root.place);
    const line = valueLine(root.place, was ? `was ${heapPlace(scene.before, was) ?? was}` : root.home, valueElement(scene, root.value));
    line.classList.toggle("changed", was !== undefined);
    return line;
  });
  return [element("div", "region", element("h3", "", "roots", element("span", "", "references to the heap")), ...lines)];
}

/**
 * What the step did to a managed frame, in a word or two.
 * @param {Scene} scene
 * @param {number} level
 * @param {Frame} frame
 */
function frameNews(scene, level, frame) {
  const { now, before } = scene;
  const [old, moved] = [before.frames[level], movedRoots(scene, level).size];
  const isSameThread = now.stack.thread === before.stack.thread;
  if (isSameThread && frame.deoptimized && old && !old.deoptimized) return "just marked";
  const wasCompiled = (/** @type {{ level: number, frame: Frame }} */ it) => it.level <= level && it.frame.deoptimized && !now.frames[it.level]?.deoptimized;
  if (isSameThread && frame.kind === "interpreted" && old?.kind !== "interpreted" && framesOf(before).some(wasCompiled)) return "just unpacked";
  return moved && (now.cause === "edit" || hasCollected(now, before)) ? `${counted(moved, "root")} moved` : "";
}

/** @param {Frame} frame */
function frameFacts(frame) {
  const facts = [
    `sp ${frame.sp}`,
    frame.resume ? `resumes at ${frame.resume}` : `pc ${frame.pc}`,
    frame.blob && `in ${frame.blob}`,
    typeof frame.bci === "number" && `bci ${frame.bci}`,
    frame.complete === false && "frame not complete",
    frame.deopt_handler && `returns to its deopt handler ${frame.deopt_handler}, not to ${frame.original_pc}`,
  ];
  return element("p", "facts", facts.filter(Boolean).join(" · "));
}

/**
 * @param {Scene} scene
 * @param {number} level
 * @param {Frame} frame
 * @param {boolean} isOpen
 */
function frameBox(scene, level, frame, isOpen) {
  const { now, choices } = scene;
  const index = now.depth - 1 - level;
  const [isChosen, inlined] = [level === scene.level, frame.inlined ?? []];
  const isOwnScope = isChosen && choices.scope >= inlined.length;
  const toggle = () => scene.choose({ level, scope: inlined.length, opened: new Map(choices.opened).set(level, !(isOpen && isOwnScope)) });
  const news = frameNews(scene, level, frame);
  const summary = [frame.kind !== "native" && frame.kind, frame.size !== null && counted(frame.size, "byte"), frame.source];
  const heading = button(
    `frame-${level}`,
    "heading",
    toggle,
    element("b", "", frameTitle(now, level)),
    element("span", "faint", summary.filter(Boolean).join(", ")),
    ...(news ? [element("span", "tag changed", news)] : []),
    ...(frame.deoptimized ? [element("span", "tag deoptimized", "deoptimized")] : []),
    element("span", `tag ${frame.window.state}`, windowText(frame)),
  );
  heading.ariaExpanded = String(isOpen);
  const drawn = element("div", isChosen ? "frame chosen" : "frame", heading);
  inlined.forEach((it, scope) => {
    const facts = [it.source, it.bci !== undefined && `bci ${it.bci}`].filter(Boolean).join(", ");
    const row = button(`scope-${level}-${scope}`, "scope", () => scene.choose({ level, scope }), `inlined ${it.function}`, element("span", "faint", facts));
    row.ariaPressed = String(isChosen && scope === choices.scope);
    drawn.append(row);
  });
  for (const broken of now.stack.violations.filter((it) => it.frame === index)) {
    drawn.append(element("p", "broken", element("b", "", `${broken.rule}: `), ...prose(broken.message)));
  }
  if (isOpen) {
    const regions = frame.layout.map((region) => regionElement(scene, level, frame, region));
    drawn.append(frameFacts(frame), ...rootElements(scene, level, frame), ...regions);
  }
  return drawn;
}

/**
 * With variables to read, a frame's words matter less than the list of frames.
 * @param {Scene} scene
 */
function hasOwnVariables({ now, choices, hasVariables }) {
  return hasVariables && !choices.disassembles && framesOf(now).some(({ frame }) => frame.variables || frame.inlined);
}

/**
 * The frame whose memory the step touched: by a store, a spill or an edit.
 * @param {Scene} scene
 */
function touchedLevel(scene) {
  const { now, before } = scene;
  return framesOf(now).find(({ level, frame }) => {
    const old = before.frames[level];
    if (!old || old === frame) return false;
    const isSpilled = old.window.state === "live" && frame.window.state === "spilled";
    const isMarked = frameNews(scene, level, frame) !== "";
    if (hasOwnVariables(scene)) return isMarked;
    return isSpilled || isMarked || (old.slots !== frame.slots && frame.slots?.some((slot) => slotHasChanged(scene, level, slot)));
  })?.level;
}

/** @param {Scene} scene */
function showStack(scene) {
  const { now, choices, path } = scene;
  const frames = framesOf(now);
  // Few frames are open unless the reader says otherwise, so that the others stay in sight.
  const own = now.frames[scene.level]?.layout.length ? scene.level : sharers(now, scene.level).owner;
  const wanted = choices.level === null ? (path?.slot?.level ?? touchedLevel(scene)) : undefined;
  const focus = wanted ?? own;
  const isFollowing = scene.hasMoved || (path !== null && path.slot?.address !== followedSlot && typeof choices.cell !== "string");
  followedSlot = path?.slot?.address;
  if (isFollowing) usuallyOpen = [path?.slot?.level, ...(now.software.dump ? [] : hasOwnVariables(scene) ? [wanted] : [focus, frames.length <= FEW_FRAMES ? own : undefined])];
  const drawn = frames.map(({ level, frame }) => frameBox(scene, level, frame, choices.opened.get(level) ?? usuallyOpen.includes(level)));
  if (now.stack.end === "cut") {
    const hidden = now.depth - frames.length;
    drawn.push(element("p", "more", `and ${hidden ? counted(hidden, "older frame") : "older frames"}, which the page leaves out`));
  } else if (now.stack.end !== "root") {
    drawn.push(element("p", "broken", element("b", "", "The walk ends early: "), ...prose(now.stack.end_message)));
  }
  const stack = byId("stack");
  redraw(stack, ...drawn, ...softwareElements(scene));
  const name = now.stack.name ?? now.stack.status?.name ?? (now.stack.thread === 1 ? "" : now.stack.thread);
  redraw(byId("depth"), `${counted(now.depth, "frame")}${name ? ` of ${now.stack.name ? "task" : "thread"} ${name}` : ""}; addresses rise downwards`);

  if (!isFollowing) return;
  const focused = stack.children[now.depth - 1 - focus];
  if (choices.level === null) stack.scrollTop = 0;
  if (focused instanceof HTMLElement) reveal(stack, focused, 0);
  const word = stack.querySelector(".software-frame .tag.changed") ?? focused?.querySelector(".cell.picked, .cell.changed");
  if (word instanceof HTMLElement) reveal(stack, word, 2 * word.offsetHeight);
}
