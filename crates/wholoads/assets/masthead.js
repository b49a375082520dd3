// The verdict, what it rests on, and the state of the server.

import { h } from "./dom.js";
import { switchTheme } from "./theme.js";
import { breakable } from "./widgets.js";
import { OUTCOMES, applicationNoun, counted, placeLabel, splitPath, verdictOf } from "./words.js";

/** @import { Session } from "./session.js" */
/** @import { Component, Contents } from "./types.js" */

/** More webapps of one outcome are only counted. */
const MOST_NAMED = 6;

/**
 * @param {Contents | undefined} contents
 * @param {Session} [session]
 */
export function masthead(contents, session) {
  const brand = h("div", "brand", h("strong", {}, "wholoads"), contents && h("span", { class: "faint", title: contents.tree.root }, splitPath(contents.tree.root).name));
  const bar = h("div", "bar-top", brand, session && liveness(session), h("button", { class: "quiet theme", "aria-label": "Switch between light and dark", "data-key": "theme", click: switchTheme }));
  if (!contents) return [bar];
  const { check, tree } = contents;
  const { tone, text } = verdictOf(contents);
  const [warnings, notes] = ["warning", "note"].map((severity) => check.findings.filter((it) => it.severity === severity));
  const milder = Object.entries({ warning: warnings, note: notes, "accepted finding": check.suppressed });
  const rest = milder.filter(([, all]) => all.length).map(([noun, all]) => counted(all.length, noun));
  /** @param {Component} component */
  const basis = ({ name, version, home }) => h("span", { title: home ? `installed at ${home}` : "from an index" }, `${name} ${version}`);
  // A verdict that no longer follows the files must not pass for a present one.
  const heading = session?.failure ? h("h1", "plain", `Out of date: ${text}`) : h("h1", tone, text);
  document.title = `${heading.textContent} · wholoads`;
  const applications = counted(check.webapps.length, applicationNoun(tree, check.webapps));
  return [
    bar,
    h("div", "verdict", heading, h("span", "faint", rest.join(", "))),
    !session?.failure && outcomeList(contents),
    h("p", "facts faint", basis(tree.container), basis(tree.jdk), h("span", {}, applications), h("span", {}, counted(check.classes, "class"))),
    remark("Found", tree.found),
    remark("Assumed", tree.assumed),
    remark("What if", tree.what_if),
  ];
}

/**
 * @param {string} label
 * @param {string[] | undefined} sentences
 */
function remark(label, sentences) {
  return sentences && h("p", "remark", h("strong", {}, `${label}: `), sentences.join("; "));
}

/**
 * Each outcome with its webapps.
 * @param {Contents} contents
 */
function outcomeList({ check, tree }) {
  const rows = Object.entries(OUTCOMES).map(([outcome, { tone, text }]) => {
    const verdicts = check.verdicts.filter((it) => it.outcome === outcome);
    const paths = verdicts.map((it) => it.webapp);
    const whose = paths.length > MOST_NAMED ? counted(paths.length, applicationNoun(tree, paths)) : paths.join(", ");
    const unfollowed = verdicts.filter((it) => it.not_followed).map((it) => it.webapp);
    const limit = unfollowed.length > 0 && h("span", "faint", ` (not all followed${unfollowed.length < paths.length ? ` in ${unfollowed.join(", ")}` : ""})`);
    return paths.length > 0 && h("li", {}, `${whose}: `, h("strong", `tone ${tone}`, text), limit);
  });
  return h("ul", "outcomes", rows);
}

/** @param {Session} session */
function liveness({ isBusy, isConnected, view }) {
  const changed = view?.changed ?? [];
  const last = changed.length === 1 ? splitPath(changed[0]).name : counted(changed.length, "file");
  const watching = changed.length ? `Watching · ${last} changed` : "Watching for changes";
  const [tone, text] = !isConnected ? ["error", "Not connected"] : isBusy ? ["warning", "Checking…"] : ["good", watching];
  return h("span", { class: `liveness ${tone}`, role: "status", title: changed.slice(0, 20).join("\n") }, text);
}

/** @param {Session} session */
export function failureBanner({ failure, contents }) {
  if (!failure) return null;
  const { file, line, message, help } = failure;
  return h(
    "div",
    { class: "banner error", role: "alert" },
    file && h("code", {}, breakable(placeLabel({ file, line }))),
    h("strong", {}, message),
    help && h("span", {}, help),
    contents && h("span", "faint", "Below is the last result that could be made."),
  );
}
