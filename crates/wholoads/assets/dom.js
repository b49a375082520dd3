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
 * Runs `draw`, then gives the focus back to the element with the same `data-key`, and keeps lists scrolled.
 * @param {() => void} draw
 */
export function keepingPlace(draw) {
  const keyed = () => [...document.querySelectorAll("[data-key]")].filter((it) => it instanceof HTMLElement);
  const focused = document.activeElement;
  const key = focused?.getAttribute("data-key");
  const scrolled = new Map(keyed().map((it) => [it.dataset.key, it.scrollTop]));
  draw();
  for (const element of keyed()) {
    element.scrollTop ||= scrolled.get(element.dataset.key) ?? 0;
    if (element.dataset.key !== key || element === focused) continue;
    element.focus({ preventScroll: true });
    if ("setSelectionRange" in element && (focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement)) {
      /** @type {HTMLInputElement} */ (element).setSelectionRange(focused.selectionStart, focused.selectionEnd);
    }
  }
}
