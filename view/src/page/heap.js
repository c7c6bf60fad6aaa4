// The generations of a managed heap, each with its marked cards.

/** A card's mark says which generations its objects may point into. */
const MARK_MEANINGS = new Map([["0xc0", "nursery"], ["0x40", "aging"]]);

/**
 * Our own runtime counts its collections. Another's show as a generation that has shrunk.
 * @param {Moment} now
 * @param {Moment} before
 */
function hasCollected(now, before) {
  if (now.managed && before.managed) return now.managed.collections > before.managed.collections;
  return now.heap !== before.heap && before.heap.some((old) => (now.heap.find((it) => it.name === old.name)?.used ?? 0) < old.used);
}

/**
 * @param {Generation} generation
 * @param {Generation | undefined} old The same a step before.
 */
function generationElement({ name, start, used, marked_decks, marked_cards, cards }, old) {
  const listed = cards.map(({ address, mark }) => {
    const isNew = !old?.cards.some((it) => it.address === address && it.mark === mark);
    const place = `+0x${(BigInt(address) - BigInt(start)).toString(16)}`;
    const card = element("code", isNew ? "card changed" : "card", `${place} → ${MARK_MEANINGS.get(mark) ?? mark}`);
    return Object.assign(card, { title: `The card at ${name}${place} (${address}) has the mark ${mark}` });
  });
  const was = old?.used ?? 0;
  const size = element("span", was === used ? "" : "changed", counted(used, "byte"), was === used ? "" : `, was ${GROUPED.format(was)}`);
  const marks = marked_cards ? `; ${counted(marked_cards, "card")} in ${counted(marked_decks, "deck")}` : "";
  const rest = marked_cards > cards.length ? `, of which the first ${cards.length} are listed` : "";
  return element("li", "", element("b", "", name), " ", size, ` from ${start}${marks}${rest} `, ...listed);
}

/** @param {Scene} scene */
function showHeap({ now, before }) {
  const named = (/** @type {Moment} */ moment, /** @type {Generation} */ { name }) => moment.heap.find((it) => it.name === name);
  const emptied = before.heap.filter((old) => !named(now, old)).map((old) => ({ ...old, used: 0, marked_cards: 0, cards: [] }));
  // Those with cards come last, so that a long list hides no generation.
  const all = [...emptied, ...now.heap].sort((one, other) => one.cards.length - other.cards.length);
  redraw(byId("heap"), ...all.map((it) => generationElement(it, named(before, it))));
}
