// The findings by cause, beside the chosen one.

import { remember } from "./address.js";
import { fill, h } from "./dom.js";
import { findingArticle } from "./finding.js";
import { choice, emptyState, inBatches, picker, searchField, sentence } from "./widgets.js";
import { applicationNoun, figure, matcher, phaseLabel } from "./words.js";

/** @import { Address } from "./address.js" */
/** @import { Finding, Scene } from "./types.js" */

/** @typedef {{ finding: Finding, reason?: string }} Listed */

/** With more findings than this, the causes without errors start folded, so that all causes are in sight. */
const MOST_UNFOLDED = 12;

/**
 * @param {Scene} scene
 * @param {Address} address
 */
export function findingsView(scene, address) {
  const { findings, suppressed, webapps } = scene.check;
  /** @type {Listed[]} */
  const all = [...findings.map((finding) => ({ finding })), ...suppressed];
  if (all.length === 0 && !address.finding) return emptyState("Nothing to report", "No failure or hazard was found in this deployment.");

  let wanted = address.finding;
  const field = searchField("Filter findings", address.q ?? "", () => update());
  const options = webapps.map((path) => h("option", { value: path, selected: path === address.webapp }, path));
  const named = { "aria-label": "Webapp", "data-key": "webapp", change: () => update() };
  const webapp = h("select", named, h("option", { value: "" }, `All ${applicationNoun(scene.tree, webapps)}s`), options);
  const { element, list, details, mark } = picker(field, webapps.length > 1 && webapp);

  /** @param {Listed} listed */
  const show = ({ finding, reason }) => {
    mark(finding.fingerprint);
    fill(details, findingArticle(scene, finding, reason));
  };
  /** @param {Listed} listed */
  const row = (listed) => {
    const { fingerprint, title, webapp: path } = listed.finding;
    const choose = () => {
      wanted = fingerprint;
      remember({ finding: wanted });
      show(listed);
    };
    const whereAndWhen = [webapps.length > 1 && (path ?? "server"), phaseLabel(listed.finding)].filter(Boolean).join(" · ");
    return choice(fingerprint, choose, h("span", "clamped", sentence(title)), h("span", "faint", whereAndWhen));
  };
  const draw = () => {
    const matches = matcher(field.value);
    const shown = all.filter(({ finding }) => (!webapp.value || finding.webapp === webapp.value) && matches(searchable(finding)));
    const isWanted = (/** @type {Listed} */ { finding }) => finding.fingerprint === wanted;
    const isGone = wanted !== undefined && !all.some(isWanted);
    const chosen = isGone ? undefined : (shown.find(isWanted) ?? shown.at(0));
    fill(list, byCause(shown).map((cause) => causeGroup(scene, cause, cause.findIndex((it) => it === chosen), shown.length <= MOST_UNFOLDED, row)));
    if (chosen) return show(chosen);
    mark("");
    if (isGone) fill(details, emptyState("This finding is gone", `The report no longer has ${wanted?.split("|").join(" · ")}.`));
    else fill(details, emptyState("No finding matches", "The filter looks at titles, rules, classes and jars."));
  };
  const update = () => {
    if (!all.some(({ finding }) => finding.fingerprint === wanted)) wanted = undefined;
    remember({ q: field.value, webapp: webapp.value, finding: wanted });
    draw();
  };
  draw();
  return element;
}

/** @param {Finding} finding */
function searchable(finding) {
  const { severity, rule, webapp, title, subject, exception, examples, sides } = finding;
  return [severity, phaseLabel(finding) || "", rule, webapp, title, subject, exception, ...examples, ...sides.map((side) => side.source)].join(" ");
}

/** @param {Listed} listed */
const standing = ({ finding, reason }) => (reason === undefined ? finding.severity : "accepted");

/** @param {Listed[]} shown */
function byCause(shown) {
  /** @type {Map<string, Listed[]>} */
  const causes = new Map();
  for (const listed of shown) {
    const key = `${standing(listed)} ${listed.finding.rule}`;
    if (!causes.get(key)?.push(listed)) causes.set(key, [listed]);
  }
  return [...causes.values()];
}

/**
 * @param {Scene} scene
 * @param {Listed[]} cause
 * @param {number} chosenAt
 * @param {boolean} areFew
 * @param {(listed: Listed) => HTMLElement} row
 */
function causeGroup(scene, cause, chosenAt, areFew, row) {
  const tone = standing(cause[0]);
  const { rule } = cause[0].finding;
  const open = chosenAt >= 0 || tone === "error" || areFew;
  const count = h("span", `badge ${tone}`, `${figure(cause.length)} ${tone}${cause.length > 1 && tone !== "accepted" ? "s" : ""}`);
  const summary = h("summary", { title: scene.rules[rule]?.summary }, h("span", "code", rule), count);
  return h("details", { class: "cause", open }, summary, inBatches(h("ul"), cause, row, Math.max(25, chosenAt + 1)));
}
