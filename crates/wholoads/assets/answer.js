// Who loads one class for one loader, step by step.

import { h } from "./dom.js";
import { stepLabel } from "./loader-graph.js";
import { bytesBadge, jarLabel, loaderChip, section } from "./widgets.js";
import { loaderLabel } from "./words.js";

/** @import { Answer, Copy, Scene, Step } from "./types.js" */

/**
 * The verdict in one line.
 * @param {Scene} scene
 * @param {Answer} answer
 */
export function verdictLine(scene, { asked, loader, source = "", order, one_of = [] }) {
  const asker = h("strong", "asker", loaderLabel(asked));
  if (loader === undefined) return [asker, h("span", "faint", "does not find it")];
  const from = order === "unknown" ? h("span", "tone warning", `one of ${one_of.length} jars`) : jarLabel(source);
  return [asker, h("span", {}, "gets it from ", loaderChip(scene, loader)), from];
}

/**
 * @param {Scene} scene
 * @param {Answer} answer
 */
export function searchDetails(scene, { search, loader = "", order, one_of = [], hidden = [], out_of_reach = [] }) {
  const steps = scene.index.searches[search];
  const rivals = order === "unknown" ? one_of : [];
  /**
   * @param {string} heading
   * @param {Copy[]} copies
   */
  const copyList = (heading, copies) => {
    const rows = copies.map((copy) => h("li", {}, jarLabel(copy.source), h("span", "badges", bytesBadge(copy.identical), loaderChip(scene, copy.loader))));
    return copies.length > 0 && section(heading, h("ul", "sources", rows));
  };
  return [
    h("ol", "steps", steps.map((step, at) => stepRow(step, steps[at + 1]))),
    order === "disk" && h("p", "remark", "The winner depends on the order in which this disk lists the jars. Another disk may differ."),
    copyList("The server's disk decides between", rivals.map((source) => ({ loader, source }))),
    copyList("Copies that lose", hidden.filter((copy) => !rivals.includes(copy.source))),
    copyList("Copies that are out of its reach", out_of_reach),
  ];
}

/**
 * @param {Step} step
 * @param {Step | undefined} next
 */
function stepRow(step, next) {
  const delegates = next !== undefined && next.depth > step.depth;
  const outcome = !delegates && h("span", step.found ? "badge good" : "faint", step.found ? "found" : "not there");
  const action = h("span", "action", h("strong", {}, loaderLabel(step.loader)), ` ${stepLabel(step)}`, h("span", "faint", ` · ${step.reason}`));
  const row = h("li", { class: step.found && !delegates && "found" }, action, outcome);
  row.style.setProperty("--depth", String(step.depth));
  return row;
}
