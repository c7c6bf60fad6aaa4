// Fills in the ring that `ring.rs` draws.

const LABEL_LENGTH = 14;
let drawnRing = "";

/**
 * The frame that a live window belongs to.
 * @param {Moment} moment
 * @param {number} number
 */
function ownerOfWindow(moment, number) {
  const users = framesOf(moment).filter(({ frame }) => frame.window.state === "live" && frame.window.number === number);
  return users.find(({ frame }) => !frame.shares_window) ?? users.at(-1);
}

/**
 * The window that `depth` restores from `number` would enter; a `save` is -1.
 * @param {Moment} moment
 * @param {number} number
 * @param {number} depth
 */
function olderWindow({ windows }, number, depth) {
  return (number + windows.count + (windows.counts_up ? -depth : depth)) % windows.count;
}

/** @param {Scene} scene */
function showRing({ run, now, before, path, choose }) {
  const { count, live, invalid } = now.windows;
  const ring = byId("ring");
  // The markup is sparcwalk's own, and holds nothing from the guest.
  if (drawnRing !== run.rings[count]) ring.innerHTML = run.rings[count];
  drawnRing = run.rings[count];

  // The oldest windows are the ones that move. A switch of tasks changes the others too.
  /** @type {(windows: number[], count: number) => number[]} */
  const oldest = (windows, count) => windows.slice(Math.max(0, windows.length - count));
  const [spilled, filled] = [oldest(before.windows.live, now.spills - before.spills), oldest(live, now.fills - before.fills)];
  ring.querySelectorAll("g").forEach((group, number) => {
    const owner = live.includes(number) ? ownerOfWindow(now, number) : undefined;
    const isSpilled = spilled.includes(number) && !live.includes(number);
    const isFilled = filled.includes(number) && !before.windows.live.includes(number);
    const states = { current: live[0] === number, live: live.includes(number), invalid: invalid.includes(number) };
    for (const [state, holds] of Object.entries(states)) group.classList.toggle(state, holds);
    group.classList.toggle("moved", isSpilled || isFilled);

    let label = owner ? frameTitle(now, owner.level) : "";
    if (label.length > LABEL_LENGTH) label = `${label.slice(0, LABEL_LENGTH - 1)}…`;
    if (isSpilled || states.invalid) label = isSpilled ? "just spilled" : "invalid";
    if (isFilled) label = "just filled";
    if (group.querySelector(".crowded")) label = states.invalid ? "✕" : owner ? `#${now.depth - 1 - owner.level}` : "";
    for (const text of group.querySelectorAll(".label")) redraw(text, label);
    group.onclick = () => owner && choose({ level: owner.level, scope: 0 });
  });
  ring.querySelector(".picked")?.classList.remove("picked");
  if (path?.part) ring.querySelector(`.${path.part.name}[data-window="${path.part.window}"]`)?.classList.add("picked");
  for (const text of ring.querySelectorAll(".cwp")) redraw(text, `CWP ${live[0] ?? "?"}`);
  const summary = `${count} windows. Current: ${live[0] ?? "unknown"}. Live: ${live.join(", ")}. Invalid: ${invalid.join(", ")}.`;
  ring.querySelector("svg")?.setAttribute("aria-label", summary);
}
