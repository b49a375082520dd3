// The changes that are being tried, what they cure and break, and which classes they move.

import { linkTo } from "./address.js";
import { h, oncePerClick } from "./dom.js";
import { badge, classLink, inBatches } from "./widgets.js";
import { counted, titleWithWebapp, verdictOf } from "./words.js";

/** @import { Session } from "./session.js" */
/** @import { Effect, Finding, Moved, StepState, WhatIf } from "./types.js" */

/** @param {Session} session */
export function whatIfBar(session) {
  const { trial, view, outcome, contents } = session;
  const chips = trial.steps.map((step, at) => chip(session, step, outcome?.steps[at]));
  const isTrying = chips.length > 0 || trial.java !== undefined || trial.tomcat !== undefined;
  const reset = oncePerClick(() => session.change({ java: undefined, tomcat: undefined, steps: [] }));
  const hint = h("span", "faint", "Try a fix, or flip delegate and move jars under ", h("a", { href: linkTo({ view: "loaders" }) }, "Loaders"), ". Nothing is written to disk.");
  const verdict = outcome && contents && verdictOf(contents);
  const controls = h(
    "div",
    "what-if-controls",
    h("strong", {}, "What if"),
    versionChoice("Java", view?.java_releases ?? [], trial.java, (java) => session.change({ java: java ? Number(java) : undefined })),
    contents?.tree.container.name === "Tomcat" &&
      versionChoice("Tomcat", view?.tomcat_versions ?? [], trial.tomcat, (tomcat) => session.change({ tomcat: tomcat || undefined })),
    chips,
    isTrying ? h("button", { class: "quiet", "data-key": "reset", click: reset }, "Reset") : hint,
    isTrying && verdict && h("strong", `then tone ${verdict.tone}`, `Then: ${verdict.text}`),
    isTrying && session.isBusy && h("span", "then faint", "Checking…"),
  );
  const remarks = [
    ...session.made.map(({ label }) => `No longer a what-if, since the deployment is so now: ${label}.`),
    ...trial.steps.flatMap(({ label }, at) => (outcome?.steps[at].reason ? [`Not tried, since ${outcome.steps[at].reason}: ${label}.`] : [])),
  ];
  return h(
    "section",
    { class: isTrying ? "what-if trying" : "what-if", "aria-label": "What if" },
    controls,
    remarks.map((text) => h("p", { class: "remark", role: "status" }, text)),
    isTrying && outcome && [effectColumns(outcome.effect), outcome.moved.length > 0 && movedList(outcome.moved)],
  );
}

/**
 * @param {Session} session
 * @param {WhatIf} step
 * @param {StepState | undefined} state
 */
function chip(session, step, state) {
  const click = oncePerClick(() => session.change({ steps: session.trial.steps.filter((other) => other !== step) }));
  const named = { "aria-label": `Undo: ${step.label}`, "data-key": `undo ${step.label}` };
  return h("button", { class: `edit ${state?.state ?? ""}`, click, ...named }, step.label, h("b", {}, "×"));
}

/**
 * @param {string} name
 * @param {(string | number)[]} versions
 * @param {string | number | undefined} chosen
 * @param {(version: string) => void} choose
 */
function versionChoice(name, versions, chosen, choose) {
  const options = versions.map((it) => h("option", { value: String(it), selected: it === chosen }, `${name} ${it}`));
  const select = h("select", { "aria-label": `${name} version`, "data-key": name }, h("option", { value: "" }, `${name} as it is`), options);
  select.addEventListener("change", () => choose(select.value));
  return select;
}

/** @param {Effect} effect */
function effectColumns({ cures, leaves_open, masks, causes }) {
  const gone = [
    (cures.length > 0 || masks.length + leaves_open.length === 0) && effectList("Cures", "good", cures),
    leaves_open.length > 0 && effectList("Leaves open", "warning", leaves_open),
    masks.length > 0 && effectList("May only hide", "warning", masks),
  ];
  return h("div", { class: "effect", role: "status" }, h("div", {}, gone), effectList("Causes", "error", causes));
}

/**
 * @param {"Cures" | "Leaves open" | "May only hide" | "Causes"} verb
 * @param {string} tone
 * @param {Finding[]} findings
 */
function effectList(verb, tone, findings) {
  const counts = ["error", "warning"].map((severity) => ({ severity, count: findings.filter((it) => it.severity === severity).length }));
  const amount = counts.filter(({ count }) => count).map(({ severity, count }) => counted(count, severity)).join(" and ");
  /** @param {Finding} finding */
  const row = (finding) => {
    const href = linkTo({ view: "findings", finding: finding.fingerprint });
    const title = titleWithWebapp(finding);
    const isPresent = verb === "Causes" || verb === "Leaves open";
    const condition = verb === "Leaves open" && finding.depends_on && h("span", "faint", `, only if ${finding.depends_on}`);
    return h("li", {}, badge(finding.severity, finding.severity), " ", isPresent ? h("a", { href }, title) : title, condition);
  };
  return h("div", {}, h("strong", amount ? `tone ${tone}` : "faint", `${verb} ${amount || "nothing"}`), inBatches(h("ul"), findings, row, 3));
}

/** @param {Moved[]} moved */
function movedList(moved) {
  /** @param {Moved} group */
  const row = ({ summary, is_downgrade, examples }) =>
    h("li", {}, is_downgrade && badge("warning", "older"), ` ${summary}. `, h("span", "faint", "Such as "), classLink(examples[0]));
  return h("div", "moved", h("strong", {}, "Moves classes"), inBatches(h("ul"), moved, row, 3));
}
