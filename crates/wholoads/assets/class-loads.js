// What a log of `-verbose:class` says that a real JVM defined, held against the deployment.

import { h } from "./dom.js";
import { badge, breakable, classLink, inBatches, jarLabel, loaderChip, section } from "./widgets.js";
import { counted, figure } from "./words.js";

/** @import { ClassLoads, Scene } from "./types.js" */

/**
 * @param {Scene} scene
 * @param {ClassLoads} loads
 */
export function classLoadsPanel(scene, { definitions, defined_twice, differences }) {
  /** @param {{ classes: string[] }[]} groups */
  const total = (groups) => groups.reduce((sum, { classes }) => sum + classes.length, 0);
  /** @param {string[]} classes */
  const classList = (classes) => inBatches(h("ul", "names"), classes, (name) => h("li", {}, classLink(name)), 3);
  const twice = inBatches(h("ul", "load-groups"), defined_twice, ({ classes, copies, can_meet }) => {
    const rows = copies.map(({ source, loader, times }) =>
      h("li", {}, jarLabel(source), h("span", "badges", times > 1 && badge("plain", `${figure(times)} times`), loader && loaderChip(scene, loader))),
    );
    const warning = can_meet && h("p", "remark", "A loader and its parent each have one: an object that passes between them fails.");
    return h("li", {}, classList(classes), h("ul", "sources", rows), warning);
  }, 12);
  const otherwise = inBatches(h("ul", "load-groups"), differences, ({ classes, real, predicted, reason }) => {
    const places = Object.entries({ "Really from ": real, "Predicted from ": predicted ?? "nowhere" });
    return h("li", {}, classList(classes), places.map(([label, place]) => h("p", {}, h("span", "faint", label), h("code", {}, breakable(place)))), h("p", "remark", reason));
  }, 12);
  return h(
    "div",
    "panel class-loads",
    h("h2", {}, `${counted(definitions, "class definition")}: ${counted(total(defined_twice), "class")} defined twice, ${figure(total(differences))} not as predicted`),
    differences.length > 0 && section("Not as predicted", otherwise),
    defined_twice.length > 0 && section("Defined twice", twice),
  );
}
