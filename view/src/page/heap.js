// The generations of a managed heap, each with its marked cards.

/** A card's mark says which generations its objects may point into. */
const MARK_MEANINGS = new Map([["0xc0", "nursery"], ["0x40", "aging"]]);

/** @param {Generation} generation */
function generationElement({ name, start, used, marked_decks, marked_cards, cards }) {
  const marks = marked_cards ? `; ${counted(marked_cards, "card")} in ${counted(marked_decks, "deck")}` : "";
  const listed = cards.map(({ address, mark }) => {
    const card = element("code", "card", `${address} → ${MARK_MEANINGS.get(mark) ?? mark}`);
    return Object.assign(card, { title: `The card at ${address} has the mark ${mark}` });
  });
  const facts = element("span", "faint", ` ${counted(used, "byte")} from ${start}${marks} `);
  return element("li", "", element("b", "", name), facts, ...listed);
}

/** @param {Scene} scene */
function showHeap({ now }) {
  if (now.heap.length) byId("heap-panel").hidden = false;
  redraw(byId("heap"), ...now.heap.map(generationElement));
}
