// The variables of the picked frame, and the globals. They stay in one place, whatever the stack does.

/**
 * @param {Scene} scene
 * @param {string} id
 * @param {Variable} variable
 * @param {Variable[] | undefined} earlier Those of the same scope a step before.
 */
function variableLine(scene, id, variable, earlier) {
  const { name, type, home, unknown } = variable;
  const known = variable.value && /^0x[\da-f]+$/.test(variable.value) && scene.choices.base === "mixed" ? heapPlace(scene.now, variable.value) : null;
  const place = variable.found ?? variable.place;
  const value = known ?? variable.value ?? (unknown ? `? (${unknown.replace(/-/g, " ")})` : place ? "?" : "? (optimised away)");
  const parts = [element("b", "", name), "=", element("span", "value", value), element("span", "key", place && place !== "memory" ? `${type}, ${place}` : type)];
  const address = home && /^0x[\da-f]+$/.test(home) ? home : null;
  const line = address ? button(id, "cell variable", () => scene.choose({ tab: "memory", address }), ...parts) : element("div", "cell variable", ...parts);
  const was = earlier?.find((it) => it.name === name && it.type === type);
  line.classList.toggle("changed", was !== undefined && variable.value !== null && was.value !== variable.value);
  return Object.assign(line, { title: `${name}: ${type} = ${variable.value ?? value}, ${home ? `at ${home}` : "with no home"}` });
}

/**
 * A frame's scopes, from the innermost out.
 * @param {Frame | undefined} frame
 */
function scopesOf(frame) {
  return frame ? [...(frame.inlined ?? []), { function: nameOf(frame), variables: frame.variables ?? [] }] : [];
}

/** The moment that was shown before this one, so that a step by lines marks all that it changed. */
let lastShown = /** @type {{ now?: Moment, previous?: Moment }} */ ({});

/** @param {Scene} scene */
function showVariables(scene) {
  const { run, now, choices } = scene;
  byId("variable-panel").hidden = !scene.hasVariables;
  if (lastShown.now !== now) lastShown = { now, previous: lastShown.now && lastShown.now.step < now.step ? lastShown.now : scene.before };
  if (!scene.hasVariables) return;
  const previous = lastShown.previous ?? now;
  // In a routine with no source, the variables of interest are those of the code that called it.
  const hasSource = (/** @type {{ level: number, frame: Frame }} */ it) => it.frame.variables || it.frame.inlined || spotOf(run, now, it.level).line;
  const level = choices.level ?? framesOf(now).find(hasSource)?.level ?? scene.level;
  const [frame, old] = [now.frames[level], previous.frames[level]];
  const scopes = scopesOf(frame).slice(level === scene.level ? choices.scope : 0);
  const lines = scopes.flatMap((scope, nth) => {
    const earlier = old?.sp === frame?.sp ? scopesOf(old).find((it) => it.function === scope.function)?.variables : undefined;
    // GCC may describe a variable of an inlined call twice, once with no place.
    const isShadow = (/** @type {Variable} */ it) => !it.place && scope.variables.findLast((other) => other.name === it.name) !== it;
    const own = scope.variables.filter((it) => !isShadow(it)).map((it, index) => variableLine(scene, `variable-${nth}-${index}`, it, earlier));
    return nth && own.length ? [element("h3", "", `inlined in ${scope.function}`), ...own] : own;
  });
  if (frame?.note) lines.push(element("p", "more", ...prose(frame.note)));
  const globals = now.globals.map((it, index) => variableLine(scene, `global-${index}`, it, previous.globals));
  redraw(byId("variables"), ...lines, ...(globals.length ? [element("h3", "", "globals"), ...globals] : []));
  const title = `of ${scopes.length > 1 ? `${scopes[0].function}, in ` : ""}${frameTitle(now, level)}`;
  if (byId("scope").textContent !== title) byId("variables").scrollTop = 0;
  redraw(byId("scope"), title);
}
