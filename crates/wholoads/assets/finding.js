// One finding in full.

import { diagram } from "./diagram.js";
import { h, oncePerClick } from "./dom.js";
import { badge, breakable, classLink, loaderChip, section, sentence } from "./widgets.js";
import { figure, phaseLabel, placeLabel } from "./words.js";

/** @import { Finding, Fix, Route, Scene, UntriedFix } from "./types.js" */

/**
 * @param {Scene} scene
 * @param {Finding} finding
 * @param {string} [acceptedFor] The reason of its suppression.
 */
export function findingArticle(scene, finding, acceptedFor) {
  const { severity, rule, route, fixes, exception, message, caused_by, examples } = finding;
  const owner = scene.tree.loaders.find((loader) => loader.webapp === finding.webapp);
  const unnamed = finding.count - examples.length;
  const help = scene.rules[rule];
  return h(
    "article",
    "finding",
    h("p", "badges", badge(severity, severity), h("code", "faint", rule), owner && loaderChip(scene, owner.name), h("span", "faint phase", phaseLabel(finding))),
    h("h2", {}, sentence(finding.title)),
    acceptedFor && h("p", "remark", h("strong", {}, "Accepted: "), acceptedFor),
    finding.depends_on && h("p", "remark", h("strong", {}, "Only if "), finding.depends_on),
    finding.rests_on && h("p", "faint", finding.rests_on === "model" ? "It rests on the model." : "It rests on the evidence of a good run."),
    finding.place && h("p", "faint", "At ", h("code", {}, breakable(placeLabel(finding.place)))),
    diagram(scene, finding),
    finding.details.map((detail) => h("p", {}, detail)),
    fixes.length > 0 && section("Fixes, each tried", h("ol", "fixes", fixes.map((fix, rank) => fixRow(scene, fix, rank)))),
    finding.not_tried && section("Not tried, for want of a jar", h("ul", "fixes", finding.not_tried.map(untriedRow))),
    route && section("How it is reached", routeList(scene, route)),
    examples.length > 0 &&
      section("It concerns", h("ul", "names", examples.map((it) => h("li", "code", breakable(it))), unnamed > 0 && h("li", "faint", `and ${figure(unnamed)} more`))),
    exception && section("What the JVM throws", thrownBlock(exception, message, caused_by)),
    help && h("details", { class: "section", open: !exception }, h("summary", {}, `About ${rule}`), [help.explanation, help.fix].map(prose)),
  );
}

/**
 * @param {string} exception
 * @param {string | null} message
 * @param {string | null} [cause]
 */
function thrownBlock(exception, message, cause) {
  return h("pre", "thrown", h("strong", {}, exception), message && `: ${message}`, cause && `\nCaused by: ${cause}`);
}

/**
 * A rule's text, whose only Markdown is code in backticks.
 * @param {string} text
 */
const prose = (text) => h("p", "prose", text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part)));

/**
 * @param {Scene} scene
 * @param {Fix} fix
 * @param {number} rank
 */
function fixRow({ session }, fix, rank) {
  const click = oncePerClick(() => session?.try(fix.title, fix.edits));
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("strong", {}, breakable(fix.title)),
      h("p", fix.causes.length ? "tone warning" : "tone good", fix.effect),
      fix.causes.map((title) => h("p", "faint", `causes: ${title}`)),
      buildLines(fix),
    ),
    session && h("button", { class: rank === 0 && "primary", "aria-label": `Try: ${fix.title}`, click }, "Try it"),
  );
}

/** @param {UntriedFix} fix */
const untriedRow = (fix) => h("li", {}, h("div", {}, h("strong", {}, breakable(fix.title)), buildLines(fix)));

/** @param {UntriedFix} fix */
function buildLines({ maven, gradle }) {
  const snippets = Object.entries({ Maven: maven, Gradle: gradle }).filter(([, snippet]) => snippet);
  const blocks = snippets.flatMap(([tool, snippet]) => [h("p", "faint", tool), h("pre", {}, snippet)]);
  return blocks.length > 0 && h("details", {}, h("summary", {}, "In the build file"), blocks);
}

/**
 * @param {Scene} scene
 * @param {Route} route
 */
function routeList(scene, { entry, frames }) {
  const start = entry && h("li", {}, h("span", {}, `${entry.role} `, classLink(entry.class)), entry.place && h("span", "faint", breakable(placeLabel(entry.place))));
  const calls = frames.map((call) => {
    const place = call.file && h("span", "faint", placeLabel({ file: call.file, line: call.line }));
    return h("li", {}, h("span", "code", classLink(call.class), `.${call.method}`), place, loaderChip(scene, call.loader));
  });
  return h("ol", "route", start, calls);
}
