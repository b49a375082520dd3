// The changes that are being tried, and what they cure and break.

import { linkTo } from "./address.js";
import { h } from "./dom.js";
import { badge, inBatches } from "./widgets.js";
import { counted, loaderLabel, splitPath } from "./words.js";

/** @import { Session } from "./session.js" */
/** @import { Edit, Finding, ServedView } from "./types.js" */

/** @param {Session} session */
export function whatIfBar(session) {
  const { trial, view } = session;
  const chips = trial.edits.map((edit) => {
    const click = () => session.change({ edits: trial.edits.filter((other) => other !== edit) });
    return h("button", { class: "edit", "aria-label": `Undo: ${editLabel(edit)}`, click }, editLabel(edit), h("b", {}, "×"));
  });
  const isTrying = chips.length > 0 || trial.java !== undefined || trial.tomcat !== undefined;
  const reset = () => session.change({ java: undefined, tomcat: undefined, edits: [] });
  const hint = h("span", "faint", "Try a fix, or flip delegate and move jars under ", h("a", { href: linkTo({ view: "loaders" }) }, "Loaders"), ". Nothing is written to disk.");
  const controls = h(
    "div",
    "what-if-controls",
    h("strong", {}, "What if"),
    versionChoice("Java", view?.java_releases ?? [], trial.java, (java) => session.change({ java: java ? Number(java) : undefined })),
    session.contents?.tree.container.name === "Tomcat" &&
      versionChoice("Tomcat", view?.tomcat_versions ?? [], trial.tomcat, (tomcat) => session.change({ tomcat: tomcat || undefined })),
    chips,
    isTrying ? h("button", { class: "quiet", click: reset }, "Reset") : hint,
  );
  return h("section", { class: isTrying ? "what-if trying" : "what-if", "aria-label": "What if" }, controls, isTrying && view?.effect && effectColumns(view.effect));
}

/** @param {Edit} edit */
function editLabel(edit) {
  switch (edit.action) {
    case "remove":
      return `without ${edit.jar}`;
    case "copy":
      return `${splitPath(edit.jar).name} in ${loaderLabel(edit.loader)}`;
    case "delegate":
      return `delegate = ${edit.delegate} for ${edit.webapp}`;
    case "jvm-option":
      return edit.option;
  }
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

/** @param {NonNullable<ServedView["effect"]>} effect */
function effectColumns({ cures, masks, causes }) {
  const gone = [(cures.length > 0 || masks.length === 0) && effectList("Cures", "good", cures), masks.length > 0 && effectList("May only hide", "warning", masks)];
  return h("div", { class: "effect", role: "status" }, h("div", {}, gone), effectList("Causes", "error", causes));
}

/**
 * @param {"Cures" | "May only hide" | "Causes"} verb
 * @param {string} tone
 * @param {Finding[]} findings
 */
function effectList(verb, tone, findings) {
  const counts = ["error", "warning"].map((severity) => ({ severity, count: findings.filter((it) => it.severity === severity).length }));
  const amount = counts.filter(({ count }) => count).map(({ severity, count }) => counted(count, severity)).join(" and ");
  /** @param {Finding} finding */
  const row = ({ severity, title, fingerprint }) => {
    const href = linkTo({ view: "findings", finding: fingerprint });
    return h("li", {}, badge(severity, severity), " ", verb === "Causes" ? h("a", { href }, title) : title);
  };
  return h("div", {}, h("strong", amount ? `tone ${tone}` : "faint", `${verb} ${amount || "nothing"}`), inBatches(h("ul"), findings, row, 3));
}
