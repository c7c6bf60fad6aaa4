// The registers of the frame that is shown.

/**
 * Whether the step wrote a register. One that only took another name has not changed.
 * @param {Scene} scene
 * @param {PickedRegister} register
 */
function hasChanged({ now, before }, register) {
  const isSameWindow = now.windows.live[0] === before.windows.live[0];
  const isYoungest = register.level === now.depth - 1;
  if (now.stack.thread !== before.stack.thread) return false;
  let old = isYoungest ? { ...register, level: before.depth - 1 } : register;
  if (isYoungest && !isSameWindow && register.number >= OUTS) {
    const isSave = now.windows.live[0] === olderWindow(now, before.windows.live[0], -1);
    if (isSave && register.number < INS) return registerName(register.number) === "%sp";
    if (!isSave && register.number >= LOCALS) return false;
    old = { ...old, number: register.number + (isSave ? -16 : 16) };
  }
  const was = registerValue(before, old);
  return was !== undefined && was !== registerValue(now, register);
}

/**
 * @param {Scene} scene
 * @param {number} number
 */
function registerCell(scene, number) {
  const register = { level: scene.level, number };
  const [key, value] = [element("span", "key", registerName(number)), registerValue(scene.now, register)];
  const cell = button(`register-${number}`, "cell", () => pickRegister(scene, register, register), key, valueElement(scene, value));
  cell.classList.toggle("changed", hasChanged(scene, register));
  cell.ariaPressed = String(cell.classList.toggle("picked", isOnPath(scene, register)));
  return cell;
}

/** @param {Scene} scene */
function showRegisters(scene) {
  const { now, level } = scene;
  const window = now.frames[level]?.window;
  /** @type {(depth: number, part: string) => string} */
  const shared = (depth, part) => (window?.state === "live" ? ` = w${olderWindow(now, window.number, depth)} ${part}` : "");
  const banks = [
    { first: INS, name: "ins", remark: shared(1, "outs") },
    { first: LOCALS, name: "locals", remark: "" },
    { first: OUTS, name: "outs", remark: shared(-1, "ins") },
    { first: 0, name: "globals", remark: "" },
  ].map(({ first, name, remark }) => {
    const cells = Array.from({ length: 8 }, (_, index) => registerCell(scene, first + index));
    return element("div", "bank", element("h3", "", name, element("span", "", remark)), ...cells);
  });
  redraw(byId("registers"), ...banks);
  redraw(byId("whose"), window ? `of ${frameTitle(now, level)}, ${windowText(now.frames[level])}` : "");

  const flags = [..."NZVC"].map((flag, index) => ({ flag, isSet: ((now.codes ?? 0) & (8 >> index)) !== 0 }));
  redraw(byId("codes"), ...flags.map(({ flag, isSet }) => element(isSet ? "b" : "s", "", flag)));
  const set = flags.filter(({ isSet }) => isSet).map(({ flag }) => flag);
  Object.assign(byId("codes"), { role: "img", hidden: now.codes === null, title: `Condition codes set: ${set.join(" ") || "none"}` });
}
