// The small parts that several views have.

import { linkTo } from "./address.js";
import { h } from "./dom.js";
import { figure, loaderLabel, splitPath } from "./words.js";

/** @import { Part } from "./dom.js" */
/** @import { Scene } from "./types.js" */

/**
 * The class that gives a loader the colour of its kind.
 * @param {Scene} scene
 * @param {string} name
 */
export function hueOf(scene, name) {
  const loader = scene.tree.loaders.find((it) => it.name === name);
  if (loader?.webapp !== undefined) return "hue-webapp";
  return loader?.sources.some((it) => it.owner === "jdk") ? "hue-jdk" : "hue-shared";
}

/**
 * @param {Scene} scene
 * @param {string} name
 */
export function loaderChip(scene, name) {
  const href = linkTo({ view: "loaders", loader: name });
  return h("a", { class: `loader-chip ${hueOf(scene, name)}`, href }, loaderLabel(name));
}

/**
 * A class or path, which a narrow column breaks after its dots and slashes.
 * @param {string} name
 */
export const breakable = (name) => name.split(/(?<=[./$])/).flatMap((part) => [part, h("wbr")]);

/**
 * Text in which only the long names of classes are breakable.
 * @param {string} text
 */
export const sentence = (text) => text.split(/([\w.$]{28,})/).flatMap((part, at) => (at % 2 ? breakable(part) : [part]));

/** @param {string} name */
export const classLink = (name) => h("a", { class: "code", href: linkTo({ view: "classes", q: name }) }, breakable(name));

/**
 * A jar's name, and under it its folder.
 * @param {string} path
 */
export function jarLabel(path) {
  const { folder, name } = splitPath(path);
  return h("span", "jar", h("span", "jar-name", name), folder && h("span", "jar-folder", breakable(folder)));
}

/**
 * @param {string} tone
 * @param {string} text
 */
export const badge = (tone, text) => h("span", `badge ${tone}`, text);

/** @param {boolean | null | undefined} same */
export const bytesBadge = (same) => typeof same === "boolean" && badge(same ? "plain" : "warning", same ? "same bytes" : "different bytes");

/**
 * @param {string} heading
 * @param {...(Part | Part[])} children
 */
export const section = (heading, ...children) => h("section", "section", h("h3", {}, heading), ...children);

/**
 * @param {string} heading
 * @param {string} [text]
 */
export const emptyState = (heading, text) => h("div", "empty", h("strong", {}, heading), text && h("p", {}, text));

/**
 * The field that `/` goes to.
 * @param {string} label
 * @param {string} value
 * @param {(value: string) => void} changed
 */
export function searchField(label, value, changed) {
  const named = { "aria-label": label, placeholder: label, "data-key": label };
  const field = h("input", { type: "search", value, spellcheck: "false", autocapitalize: "off", ...named });
  field.addEventListener("input", () => changed(field.value));
  return field;
}

/**
 * Appends the first `batch` items to `list`, and a button for the next, so that a list of any length is quick.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 */
export function inBatches(list, items, draw, batch = 100) {
  list.append(...items.slice(0, batch).map((item) => draw(item)));
  const rest = items.slice(batch);
  if (rest.length === 0) return list;
  const click = () => {
    const position = list.children.length - 1;
    more.remove();
    const next = inBatches(list, rest, draw, Math.max(batch, 100)).children[position];
    /** @type {HTMLElement | null} */ (next.querySelector("a, button, summary"))?.focus();
  };
  const more = h("li", "more", h("button", { class: "quiet", click }, `Show more (${figure(rest.length)} left)`));
  list.append(more);
  return list;
}

/**
 * A row of a picker. Only the chosen row is a stop for Tab; the arrow keys reach the others.
 * @param {string} key
 * @param {() => void} choose
 * @param {...(Part | Part[])} children
 */
export function choice(key, choose, ...children) {
  return h("li", {}, h("button", { class: "choice", tabindex: "-1", "data-key": key, click: choose }, ...children));
}

/**
 * A searchable list beside the details of its chosen row.
 * @param {HTMLInputElement} field
 * @param {Part} controls
 */
export function picker(field, controls) {
  const list = h("div", { class: "picker-list", "data-key": field.placeholder + " list" });
  const details = h("div", "picker-details");
  /** @param {Event} event */
  const keydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[/** @type {KeyboardEvent} */ (event).key];
    if (!step) return;
    event.preventDefault();
    const rows = [...list.querySelectorAll("button")].filter((row) => row.checkVisibility());
    const from = rows.findIndex((row) => (event.target === field ? row.ariaCurrent : row === event.target));
    const next = rows[from + step];
    if (event.target !== field || !next?.matches(".choice")) (next ?? (step < 0 ? field : null))?.focus();
    if (next?.matches(".choice")) next.click();
    next?.scrollIntoView({ block: "nearest" });
  };
  // On a narrow screen the details are below the list. A click that no pointer made has no `detail`.
  list.addEventListener("click", (event) => {
    const chosen = event.target instanceof Element && event.target.closest(".choice");
    const { top } = details.getBoundingClientRect();
    if (chosen && event.detail > 0 && (top < 0 || top > list.getBoundingClientRect().bottom)) details.scrollIntoView();
  });
  const side = h("div", { class: "picker-side", keydown }, h("div", "picker-controls", field, controls), list);
  /** @param {string} key */
  const mark = (key) => {
    for (const row of list.querySelectorAll("button")) {
      if (!row.matches(".choice")) continue;
      row.ariaCurrent = row.dataset.key === key ? "true" : null;
      row.tabIndex = row.ariaCurrent ? 0 : -1;
    }
    if (!list.querySelector("[aria-current]")) list.querySelector(".choice")?.setAttribute("tabindex", "0");
  };
  return { element: h("div", "picker", side, details), list, details, mark };
}
