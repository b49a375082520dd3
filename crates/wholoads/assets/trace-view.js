// A pasted stack trace, and its causes.

import { diagram } from "./diagram.js";
import { fill, h } from "./dom.js";
import { findingArticle, thrownBlock } from "./finding.js";
import { emptyState } from "./widgets.js";
import { counted, figure } from "./words.js";

/** @import { Explained, Explanation, Scene } from "./types.js" */

/** The log outlives the view, and is explained again whenever the deployment or a what-if changes. */
const pasted = { text: "", asked: "" };

/** @param {Scene} scene */
export function traceView(scene) {
  const results = h("div", { class: "explanations", "aria-live": "polite" });
  const named = { "aria-label": "Stack trace", placeholder: "Paste a stack trace, or a part of catalina.out", "data-key": "trace" };
  const field = h("textarea", { rows: "8", spellcheck: "false", wrap: "off", ...named });
  field.value = pasted.text;
  field.addEventListener("input", () => (pasted.text = field.value));
  /** @param {string} log */
  const explain = async (log) => {
    pasted.asked = log;
    if (!scene.session || log.trim() === "") return void fill(results);
    fill(results, h("p", "faint", "Looking for the cause…"));
    const explained = await scene.session.explain(log);
    if (pasted.asked === log) fill(results, explanations(scene, explained));
  };
  void explain(pasted.asked);
  const button = h("button", { class: "primary", "data-key": "explain", click: () => void explain(field.value) }, "Explain");
  return h("div", "trace", h("div", "panel", field, h("p", {}, button)), results);
}

/**
 * @param {Scene} scene
 * @param {Explained} explained
 */
function explanations(scene, { explanations: all = [], passed_over = 0, left_out = 0, error }) {
  if (error) return [h("p", { class: "banner error", role: "alert" }, error.message)];
  return [
    all.length === 0 && emptyState("No class loading failure is in this text"),
    ...all.map((explanation) => explanationPanel(scene, explanation)),
    passed_over > 0 && h("p", "faint", `Not about class loading: ${counted(passed_over, "trace")}.`),
    left_out > 0 && h("p", "faint", `Left out, since there are too many: ${counted(left_out, "trace")}.`),
  ];
}

/**
 * @param {Scene} scene
 * @param {Explanation} explanation
 */
function explanationPanel(scene, { exception, message, first_line, count, cause, finding, sides, details, other_webapps }) {
  const where = `Line ${figure(first_line)}${count > 1 ? `, ${counted(count, "time")} in all` : ""}`;
  const heading = h("h2", {}, cause ?? "This deployment does not fail in this way");
  return h(
    "div",
    "panel",
    h("p", "faint", where, other_webapps.length > 0 && `. The same fails in ${other_webapps.join(", ")}.`),
    finding ? findingArticle(scene, finding) : h("article", "finding", heading, thrownBlock(exception, message), diagram(scene, { sides })),
    details.map((detail) => h("p", "remark", detail)),
  );
}
