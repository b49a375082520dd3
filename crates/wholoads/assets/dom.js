// Makes elements. A string is only ever a text node or an attribute's value, so no name can become markup.

/** @typedef {Node | string | false | null | undefined} Part */
/** @typedef {Record<string, string | boolean | undefined | ((event: Event) => void)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} [attributes] A string is the class. A function listens to the event of its name.
 * @param {...(Part | Part[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} element
 * @param {...(Part | Part[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? spelledOut(child) : child);
  }
  return element;
}

/**
 * Writes out the characters that would reorder the text around them, with which one name could pass for another.
 * @param {string} text
 */
function spelledOut(text) {
  return text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`);
}

/**
 * A listener that passes over the second click of a double click. By then another button may be where this one was.
 * @param {() => void} act
 * @returns {(event: Event) => void}
 */
export const oncePerClick = (act) => (event) => {
  if (!(event instanceof UIEvent && event.detail > 1)) act();
};

/** @param {ParentNode} parent */
const keyedIn = (parent) => [...parent.querySelectorAll("[data-key]")].filter((it) => it instanceof HTMLElement);

/**
 * How far each list is scrolled, by its `data-key`.
 * @param {ParentNode} parent
 */
export const scrollPositions = (parent) => new Map(keyedIn(parent).map((it) => [it.dataset.key, it.scrollTop]));

/**
 * Runs `draw`, then gives the focus back to the element with the same `data-key`, and keeps lists scrolled.
 * @param {() => void} draw
 * @param {Map<string | undefined, number>} [earlier] The positions of lists that are not in the page now.
 */
export function keepingPlace(draw, earlier) {
  const focused = document.activeElement;
  const key = focused?.getAttribute("data-key");
  const scrolled = new Map([...(earlier ?? []), ...scrollPositions(document)]);
  draw();
  for (const element of keyedIn(document)) {
    element.scrollTop ||= scrolled.get(element.dataset.key) ?? 0;
    if (element.dataset.key !== key || element === document.activeElement) continue;
    element.focus({ preventScroll: true });
    if ("setSelectionRange" in element && (focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement)) {
      /** @type {HTMLInputElement} */ (element).setSelectionRange(focused.selectionStart, focused.selectionEnd);
    }
  }
}
