// The loaders as a tree, parents above, each with its order of search.

import { h } from "./dom.js";
import { badge, hueOf } from "./widgets.js";
import { counted, loaderLabel } from "./words.js";

/** @import { Loader, Scene, Source, Step } from "./types.js" */

/** More siblings than this are drawn in a tray that wraps, not side by side. */
const MOST_SIDE_BY_SIDE = 3;

/**
 * @param {Scene} scene
 * @param {(loader: Loader) => void} choose
 */
export function loaderGraph(scene, choose) {
  /**
   * @param {string | null} parent
   * @returns {HTMLElement | false}
   */
  const below = (parent) => {
    const children = scene.tree.loaders.filter((loader) => loader.parent === parent);
    const shape = parent === null ? "roots" : children.length > MOST_SIDE_BY_SIDE ? "tray" : children.length > 1 ? "fan" : "only";
    const branches = children.map((loader) => h("li", {}, loaderNode(scene, loader, choose), below(loader.name)));
    return children.length > 0 && h("ul", `branches ${shape}`, branches);
  };
  return h("div", "graph", below(null));
}

/**
 * @param {Scene} scene
 * @param {Loader} loader
 */
export const orderOf = (scene, loader) => scene.index.orders[scene.tree.loaders.indexOf(loader)];

/** @param {Source} source */
const isModule = ({ source }) => source.startsWith("jrt:");

/** @param {Step} step */
export function stepLabel({ action, loader, target }) {
  if (action === "search") return target === loader ? "searches its own" : `searches ${loaderLabel(target)}`;
  return `${action}s ${loaderLabel(target)}`;
}

/**
 * @param {Scene} scene
 * @param {Loader} loader
 */
export function holdings(scene, { sources }) {
  const classes = sources.reduce((sum, { source }) => sum + scene.sizes[source], 0);
  const modules = sources.filter(isModule).length;
  const jars = sources.filter(({ source }) => /\.(jar|zip)$/i.test(source)).length;
  const kinds = Object.entries({ module: modules, jar: jars, folder: sources.length - modules - jars });
  return [...kinds.filter(([, count]) => count).map(([noun, count]) => counted(count, noun)), counted(classes, "class")].join(", ");
}

/**
 * @param {Scene} scene
 * @param {Loader} loader
 * @param {(loader: Loader) => void} choose
 */
function loaderNode(scene, loader, choose) {
  const errors = scene.check.findings.filter((it) => it.severity === "error" && it.webapp === loader.webapp).length;
  const steps = orderOf(scene, loader).map((step, at) => h("span", "order-step", h("b", {}, String(at + 1)), stepLabel(step)));
  return h(
    "button",
    { class: `node ${hueOf(scene, loader.name)}`, "data-key": loader.name, click: () => choose(loader) },
    h("span", "node-title", h("strong", {}, loaderLabel(loader.name)), errors > 0 && badge("error", counted(errors, "error"))),
    h("span", "faint", holdings(scene, loader)),
    loader.delegate !== undefined && h("code", {}, `delegate = ${loader.delegate}`),
    h("span", "order", loader.sources.some(isModule) && h("span", {}, `searches the package's module${steps.length ? ", or else" : ""}`), steps),
  );
}
