// A pasted stack trace, and its causes.

import { classLoadsPanel } from "./class-loads.js";
import { diagram } from "./diagram.js";
import { fill, h } from "./dom.js";
import { findingArticle } from "./finding.js";
import { emptyState, section } from "./widgets.js";
import { counted, figure } from "./words.js";

/** @import { Explained, Explanation, Scene } from "./types.js" */

/** The log outlives the view, and is explained again whenever the deployment or a what-if changes. */
const pasted = { text: "", asked: "" };

/** @param {Scene} scene */
export function traceView(scene) {
  const results = h("div", { class: "explanations", "aria-live": "polite" });
  const named = { "aria-label": "Stack trace", placeholder: "Paste a stack trace, a part of catalina.out, or the output of -verbose:class", "data-key": "trace" };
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
function explanations(scene, { explanations: all = [], passed_over = 0, left_out = 0, class_loads, error }) {
  if (error) return [h("p", { class: "banner error", role: "alert" }, h("strong", {}, error.message), error.help)];
  return [
    all.length === 0 && (class_loads ? h("p", "faint", "No class loading failure is in this text.") : emptyState("No class loading failure is in this text")),
    ...all.map((explanation) => explanationPanel(scene, explanation)),
    class_loads && classLoadsPanel(scene, class_loads),
    passed_over > 0 && h("p", "faint", `Not about class loading: ${counted(passed_over, "trace")}.`),
    left_out > 0 && h("p", "faint", `Left out, since there are too many: ${counted(left_out, "trace")}.`),
  ];
}

/**
 * @param {Scene} scene
 * @param {Explanation} explanation
 */
function explanationPanel(scene, { webapp, other_webapps, chain, first_line, count, verdict, cause, finding, sides, details }) {
  const where = [`Line ${figure(first_line)}`, count > 1 && `${counted(count, "time")} in all`, webapp && `in ${webapp}`];
  const heading = cause ?? (verdict === "cured" ? "Cured: this deployment no longer fails in this way" : "This deployment does not fail in this way");
  const thrown = chain.flatMap(({ exception, message }, at) => [at > 0 && "\nCaused by: ", h("strong", {}, exception), message && `: ${message}`]);
  const logged = section("What the log says", h("pre", "thrown logged", thrown));
  return h(
    "div",
    "panel",
    h("p", "faint", where.filter(Boolean).join(", "), other_webapps.length > 0 && `. The log names no webapp, and it fits ${other_webapps.join(", ")}${webapp ? " too" : ""}.`),
    finding ? findingArticle(scene, finding) : h("article", "finding", h("h2", verdict === "cured" ? "tone good" : "", heading), diagram(scene, { sides })),
    details.map((detail) => h("p", "remark", detail)),
    logged,
  );
}
