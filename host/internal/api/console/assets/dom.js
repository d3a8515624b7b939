// Building elements. Text only ever becomes a text node.

/** Characters that are not seen, or that reorder their neighbours. */
const unseen = /((?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}])/gu;

/** @param {string} character */
const escaped = (character) =>
  character
    .split("")
    .map((unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0"))
    .join("");

/**
 * Spells out unseen characters, as JSON would.
 * @param {string} text
 */
export const spelt = (text) => text.replace(unseen, escaped);

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (child === false || child === null || child === undefined) return [];
  if (child instanceof Node) return [child];
  if (Array.isArray(child)) return child.flatMap(nodes);
  const parts = String(child).split(unseen);
  if (parts.length > 200) return [spelt(String(child))];
  return parts.map((part, i) => (i % 2 ? mark(part) : part)).filter(Boolean);
}

/** @param {string} character */
const mark = (character) => h("span", { class: "unseen" }, escaped(character));

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export const fill = (parent, ...children) => parent.replaceChildren(...nodes(children));

/** @typedef {Record<string, string | number | boolean | undefined | ((event: never) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event of its name.
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * An id or a name, in which even a line break or a tab must show.
 * @param {string} text
 */
export const ident = (text) =>
  h(
    "bdi",
    { class: "ident" },
    text.split(/([\n\t])/).map((part, i) => (i % 2 ? mark(part) : part)),
  );

/** @param {Element} control */
const likeness = (control) =>
  [control.tagName, control.getAttribute("name") ?? control.getAttribute("aria-label") ?? control.textContent].join();

/**
 * Replaces an element's children. If the focus was among them it goes to the like control, or else to the element.
 * @param {HTMLElement} parent
 * @param {Child} children
 */
export function refill(parent, children) {
  const focused = document.activeElement;
  if (!focused || focused === parent || !parent.contains(focused)) return fill(parent, children);
  const alike = () => [...parent.querySelectorAll(focused.tagName)].filter((c) => likeness(c) === likeness(focused));
  const place = alike().indexOf(focused);
  fill(parent, children);
  const heir = alike()[place];
  if (heir instanceof HTMLElement && !heir.matches(":disabled")) return heir.focus({ preventScroll: true });
  parent.tabIndex = -1;
  parent.focus({ preventScroll: true });
}
