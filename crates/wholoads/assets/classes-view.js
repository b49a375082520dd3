// The search for a class, beside who loads the chosen one for each webapp.

import { remember } from "./address.js";
import { searchDetails, verdictLine } from "./answer.js";
import { answersFor, findClasses } from "./class-index.js";
import { fill, h } from "./dom.js";
import { ownSources } from "./overlaps-view.js";
import { breakable, choice, emptyState, inBatches, picker, searchField } from "./widgets.js";
import { counted } from "./words.js";

/** @import { Address } from "./address.js" */
/** @import { Entry } from "./class-index.js" */
/** @import { Group, Scene } from "./types.js" */

/**
 * @param {Scene} scene
 * @param {Address} address
 */
export function classesView(scene, address) {
  const { index } = scene;
  const own = ownSources(scene);
  /** @param {Group} group */
  const isOwn = (group) => answersFor(index, group).some(({ source = "", hidden = [] }) => own.has(source) || hidden.some((it) => own.has(it.source)));
  const total = h("span", { class: "faint total", role: "status" });
  const field = searchField("Class name", address.q ?? "", (q) => {
    remember({ q, class: "" });
    draw(undefined);
  });
  const { element, list, details, mark } = picker(field, total);
  let { asker } = address;

  /** @param {Entry} entry */
  const show = ({ name, group }) => {
    const answers = answersFor(index, group);
    const opened = answers.find((it) => it.asked === asker) ?? answers.find((it) => it.hidden) ?? answers.find((it) => it.loader) ?? answers[0];
    const folds = answers.map((answer) => {
      const click = () => {
        asker = answer.asked;
        remember({ asker });
      };
      return h("details", { class: "answer", open: answer === opened }, h("summary", { click }, verdictLine(scene, answer)), searchDetails(scene, answer));
    });
    mark(name);
    fill(details, h("h2", "code", breakable(name)), folds);
  };
  /** @param {Entry} entry */
  const row = (entry) => {
    const { name, group } = entry;
    const choose = () => {
      remember({ class: name });
      show(entry);
    };
    const simple = name.slice(name.lastIndexOf(".") + 1);
    return choice(name, choose, h("span", "code clamped", simple), h("span", "faint", breakable(group.package)));
  };
  /** @param {string | undefined} wanted */
  const draw = (wanted) => {
    const found = findClasses(index, field.value, isOwn);
    const chosen = wanted ? found.find((entry) => entry.name === wanted) : found.at(0);
    fill(total, counted(found.length, "class"));
    fill(list, inBatches(h("ul"), found, row, 60));
    list.scrollTop = 0;
    if (chosen) return show(chosen);
    mark("");
    fill(details, emptyState(`No loader has ${wanted ?? "such a class"}`, "It is in none of the jars, class folders and JDK modules."));
  };
  draw(address.class);
  return element;
}
