// Follows one physical register: the caller's out, the callee's in, and its slot in a save area.

const [OUTS, LOCALS, INS] = [8, 16, 24];

/** @param {number} number */
function registerName(number) {
  return { 14: "%sp", 30: "%fp" }[number] ?? `%${"goli"[number >> 3]}${number & 7}`;
}

/**
 * The frames that run in the same window as one does: from the `owner` to the youngest leaf.
 * @param {Moment} moment
 * @param {number} level
 */
function sharers({ frames }, level) {
  const shares = (/** @type {number} */ at) => frames[at]?.shares_window && frames[at - 1]?.resume !== undefined;
  let [owner, youngest] = [level, level];
  while (shares(owner)) owner--;
  while (shares(youngest + 1)) youngest++;
  return { owner, youngest };
}

/**
 * Every frame and number under which a register appears, the oldest first.
 * @param {Moment} moment
 * @param {PickedRegister} register
 * @returns {PickedRegister[]}
 */
function aliases(moment, { level, number }) {
  const { frames } = moment;
  /** @type {(level: number, number: number) => PickedRegister[]} */
  const inWindow = (level, number) => {
    const { owner, youngest } = sharers(moment, level);
    return Array.from({ length: youngest - owner + 1 }, (_, index) => ({ level: owner + index, number }));
  };
  if (number < OUTS) return framesOf(moment).map(({ level }) => ({ level, number }));
  const { owner, youngest } = sharers(moment, level);
  const own = inWindow(level, number);
  if (number >= INS && frames[owner - 1]?.resume) return [...inWindow(owner - 1, number - 16), ...own];
  const hasCallee = number < LOCALS && frames[youngest]?.resume && frames[youngest + 1];
  return hasCallee ? [...own, ...inWindow(youngest + 1, number + 16)] : own;
}

/**
 * A dump gives each register once, so a caller's outs are read as its callee's ins.
 * @param {Moment} moment
 * @param {PickedRegister} register
 */
function registerValue(moment, register) {
  /** @param {PickedRegister} alias */
  const read = ({ level, number }) =>
    moment.frames[level]?.registers.map((set) => set.values[registerName(number)]).find(Boolean);
  if (!moment.frames[register.level]) return undefined;
  return read(register) ?? (register.number < OUTS ? undefined : aliases(moment, register).map(read).find(Boolean));
}

/**
 * @param {Moment} now
 * @param {PickedRegister | null} picked
 * @returns {RegisterPath | null}
 */
function pathOf(now, picked) {
  const bold = (/** @type {string} */ text) => element("b", "", text);
  if (picked && picked.number < OUTS) {
    const names = aliases(now, picked);
    const stations = [[bold(registerName(picked.number)), " is global: every window has the same one, and no spill saves it"]];
    return { names, slot: null, part: null, stations };
  }
  if (!picked || !now.frames[picked.level]) return null;
  const names = aliases(now, picked);
  const owners = names.filter((name, index) => name.number !== names[index - 1]?.number);
  /** @type {RegisterPath} */
  const path = { names, slot: null, part: null, stations: [] };
  path.stations = owners.map(({ level, number }) => [bold(registerName(number)), ` of ${frameTitle(now, level)}`]);

  const { level, number } = owners[owners.length - 1];
  const { window, sp } = /** @type {Frame} */ (now.frames[level]);
  if (number < LOCALS) {
    if (window.state === "live") path.part = { window: olderWindow(now, window.number, -1), name: "ins" };
    path.stations.push([bold(registerName(number + 16)), " of the next routine to execute save"]);
    return path;
  }
  const offset = (number - LOCALS) * now.word;
  path.slot = { level, address: plus(window.state === "spilled" ? window.at : sp, offset) };
  let state = "where it is now, as its window is spilled";
  if (window.state === "live") {
    path.part = { window: window.number, name: number < INS ? "locals" : "ins" };
    state = `stale until window ${window.number} is spilled`;
  }
  path.stations.push(["its slot ", bold(`%sp+${offset}`), ` at ${path.slot.address}, ${state}`]);
  return path;
}

/**
 * Picks a register, or drops it. It is kept by its oldest name, which outlives the callee.
 * @param {Scene} scene
 * @param {PickedRegister} register
 * @param {Choices["cell"]} cell
 */
function pickRegister(scene, register, cell) {
  scene.choose({ cell, picked: isOnPath(scene, register) ? null : aliases(scene.now, register)[0] });
}

/**
 * @param {Scene} scene
 * @param {PickedRegister} register
 */
function isOnPath({ path }, { level, number }) {
  return path?.names.some((name) => name.level === level && name.number === number) ?? false;
}

/** @param {Scene} scene */
function showPath(scene) {
  const { now, path } = scene;
  const hint = element("span", "hint", "Pick a register to follow it from the caller to the callee, and to its slot in memory.");
  const stations = path?.stations.flatMap((station, index) => (index ? [" → ", ...station] : station));
  const value = path && registerValue(now, path.names[0]);
  redraw(byId("path"), value ? `${numberText(scene, value)}: ` : "", ...(stations ?? [hint]));
}
