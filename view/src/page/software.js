// The frames that a VM keeps on stack pages of its own, after the native ones.

/** The frames that the reader has opened or shut, by address. */
const softwareOpened = /** @type {Map<Hex, boolean>} */ (new Map());

/** @param {SoftwareSlot} slot */
function isForwarder(slot) {
  return slot.meaning?.startsWith("forwarded to ") ?? false;
}

/**
 * The frames with a slot whose object has just become another, by address.
 * @param {Moment} now
 * @param {Moment} before
 */
function framesThatBecame(now, before) {
  if (now.software === before.software || !before.software.dump) return [];
  const all = (/** @type {Moment} */ it) => it.software.dump?.processes.flatMap((process) => process.frames) ?? [];
  const earlier = new Map(all(before).map((frame) => [frame.address, frame]));
  const receiver = (/** @type {SoftwareFrame} */ it) => it.slots.find((slot) => slot.name === "receiver");
  /** @type {(frame: SoftwareFrame, index: number) => boolean} */
  const hasBecome = (frame, index) => {
    const old = earlier.get(frame.address);
    if (!old || old.slots.some((slot) => now.becomes.some(([object]) => object === slot.value))) return !!old;
    // A VM with no forwarders rewrites every reference at once, even the receiver of a frame that waits.
    const [was, isWaiting] = [receiver(old), index > 0 && old.function === frame.function && old.ip === frame.ip];
    return isWaiting && !!was && !isForwarder(was) && was.value !== receiver(frame)?.value;
  };
  return all(now).filter(hasBecome).map((frame) => frame.address);
}

/**
 * @param {SoftwareSlot} slot
 * @param {SoftwareFrame | undefined} old The same frame a step before.
 */
function softwareSlotLine(slot, old) {
  const place = slot.word === null ? "" : `fp${slot.word < 0 ? "" : "+"}${slot.word}`;
  const line = valueLine(place, slot.name, element("span", "value", slot.meaning ?? slot.value));
  line.title = `${slot.name}: ${slot.value}`;
  const isSame = (/** @type {SoftwareSlot} */ it) => it.word === slot.word && it.value === slot.value && isForwarder(it) === isForwarder(slot);
  line.classList.toggle("changed", old !== undefined && !old.slots.some(isSame));
  return line;
}

/**
 * @param {Scene} scene
 * @param {Process} process
 * @param {SoftwareFrame} frame
 * @param {number} index
 * @param {Hex[]} became
 */
function softwareFrameBox(scene, process, frame, index, became) {
  const broken = process.violations.filter((it) => it.frame === index);
  const hasBecome = became.includes(frame.address);
  const isOpen = softwareOpened.get(frame.address) ?? (hasBecome || (index === 0 && process.state === "active"));
  const toggle = () => {
    softwareOpened.set(frame.address, !isOpen);
    scene.choose({});
  };
  const summary = [frame.kind, frame.bci !== null && `bci ${frame.bci}`];
  const heading = button(
    `software-${frame.address}`,
    "heading",
    toggle,
    element("b", "", `#${index} ${frame.function ?? "??"}`),
    element("span", "faint", summary.filter(Boolean).join(", ")),
    ...(hasBecome ? [element("span", "tag changed", "become")] : []),
    frame.page === null ? element("span", "tag spilled", "heap") : element("span", "tag live", `page ${frame.page}`),
  );
  heading.ariaExpanded = String(isOpen);
  const drawn = element("div", "software-frame", heading);
  drawn.append(...broken.map((it) => element("p", "broken", element("b", "", `${it.rule}: `), ...prose(it.message))));
  if (isOpen) {
    const earlier = scene.before.software.dump?.processes.flatMap((it) => it.frames);
    const old = earlier?.find((it) => it.address === frame.address);
    const facts = frame.ip ? `fp ${frame.address} · ip ${frame.ip} · ${frame.size} bytes` : `at ${frame.address}`;
    const lines = frame.slots.map((slot) => softwareSlotLine(slot, old));
    drawn.append(element("p", "facts", facts), element("div", "region", ...lines));
  }
  return drawn;
}

/** @param {Scene} scene */
function softwareElements(scene) {
  const { dump, step } = scene.now.software;
  if (!dump) return [];
  const age = step === scene.now.step ? "" : `, as at step ${step}`;
  const remark = dump.settled ? `The VM's own stacks${age}` : `The VM's own stacks${age}, perhaps in mid-change`;
  const became = framesThatBecame(scene.now, scene.before);
  const processes = dump.processes.flatMap((process) => {
    const state = process.waits_on ? `blocked on ${process.waits_on}` : process.state;
    const facts = process.priority === null ? state : `${state}, priority ${process.priority}`;
    const drawn = [element("h3", "process", `Process ${process.name}`, element("span", "faint", facts))];
    drawn.push(...process.frames.map((frame, index) => softwareFrameBox(scene, process, frame, index, became)));
    if (process.end === "cut") {
      drawn.push(element("p", "more", "and older frames, which the page leaves out"));
    } else if (process.end_message) {
      drawn.push(element("p", "broken", element("b", "", "The walk ends early: "), ...prose(process.end_message)));
    }
    return drawn;
  });
  return [element("p", "more", remark), ...processes, ...(dump.shortfall ? [element("p", "broken", ...prose(dump.shortfall))] : [])];
}
