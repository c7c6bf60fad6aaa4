// Small helpers that every panel uses. Text from the run enters the page only as text nodes.

const GROUPED = new Intl.NumberFormat("en");

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * A sentence, with what it has between backticks set as code.
 * @param {string} text
 */
function prose(text) {
  return text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/**
 * Tells the reader what went wrong, until the next step.
 * @param {string} text
 */
function complain(text) {
  redraw(byId("notice"), ...(text ? prose(text) : []));
}

/**
 * A button whose `id` lets it keep the focus when its panel is drawn again.
 * @param {string} id
 * @param {string} className
 * @param {(event: MouseEvent) => void} action
 * @param {(string | Node)[]} children
 */
function button(id, className, action, ...children) {
  return Object.assign(element("button", className, ...children), { id, onclick: action });
}

/**
 * As `replaceChildren`, but it changes only what differs, so that a step lays little out again.
 * @param {Element} parent
 * @param {(string | Node)[]} children
 */
function redraw(parent, ...children) {
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
  children.forEach((child, index) => {
    const [old, wanted] = [parent.childNodes[index], typeof child === "string" ? new Text(child) : child];
    if (!old) {
      parent.append(wanted);
    } else if (old instanceof HTMLElement && wanted instanceof HTMLElement && old.tagName === wanted.tagName) {
      for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
        const value = wanted.getAttribute(name);
        if (value === null) old.removeAttribute(name);
        else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
      }
      if (old.onclick || wanted.onclick) old.onclick = wanted.onclick;
      redraw(old, ...wanted.childNodes);
    } else if (!old.isEqualNode(wanted)) {
      old.replaceWith(wanted);
    }
  });
}

/**
 * Scrolls a panel, and never the page, so that `part` shows with `margin` pixels around it.
 * @param {HTMLElement} panel
 * @param {HTMLElement} part
 * @param {number} margin
 */
function reveal(panel, part, margin) {
  const lowest = part.offsetTop + part.offsetHeight + margin - panel.clientHeight;
  panel.scrollTop = Math.min(Math.max(panel.scrollTop, lowest), part.offsetTop - margin);
}

/** @param {string} base64 */
function bytesOf(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${GROUPED.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {Hex} address
 * @param {number} bytes
 */
function plus(address, bytes) {
  return `0x${(BigInt(address) + BigInt(bytes)).toString(16)}`;
}

/**
 * An address among the objects of a managed heap, as `nursery+0x40`.
 * @param {Moment} moment
 * @param {Hex} address
 */
function heapPlace({ heap }, address) {
  const offset = (/** @type {Generation} */ it) => Number(BigInt(address) - BigInt(it.start));
  const home = heap.find((it) => offset(it) >= 0 && offset(it) < it.used);
  return home && `${home.name}+0x${offset(home).toString(16)}`;
}

/**
 * Unless the reader chooses a base, small numbers are in decimal, and all others named or in hex.
 * @param {Scene} scene
 * @param {Hex} value
 */
function numberText({ now, choices }, value) {
  if (choices.base === "hex") return value;
  const bits = BigInt(value);
  const signed = BigInt.asIntN(now.word === 4 && bits >> 32n === 0n ? 32 : 64, bits);
  const isSmall = signed > -65536n && signed < 65536n;
  return isSmall || choices.base === "decimal" ? String(signed) : (heapPlace(now, value) ?? value);
}

/**
 * @param {Scene} scene
 * @param {Hex | undefined} value
 */
function valueElement(scene, value) {
  const text = value === undefined ? "?" : numberText(scene, value);
  return Object.assign(element("span", text.length > 8 ? "value long" : "value", element("bdi", "", text)), {
    title: value ?? "This frame no longer has the register.",
  });
}
