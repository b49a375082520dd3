// A finding as a picture: two loaders, their jars, and what crosses between them.

import { sourceOf } from "./class-index.js";
import { h } from "./dom.js";
import { badge, bytesBadge, classLink, hueOf, jarLabel, loaderChip } from "./widgets.js";
import { loaderLabel } from "./words.js";

/** @import { Part } from "./dom.js" */
/** @import { Crossing, Finding, Scene, Side } from "./types.js" */

/**
 * @param {Scene} scene
 * @param {Pick<Finding, "sides"> & Partial<Finding>} finding
 */
export function diagram(scene, { sides, crossing, message, severity = "note" }) {
  if (!crossing && sides.length === 0) return null;
  const parts = crossing ? crossingParts(scene, crossing, sides, message ?? "") : copyParts(scene, sides);
  return h("figure", `diagram ${severity}`, parts);
}

/**
 * @param {Scene} scene
 * @param {Crossing} crossing
 * @param {Side[]} sides
 * @param {string} message
 */
function crossingParts(scene, { from, from_loader, to, to_loader, member }, sides, message) {
  const runs = sides.find((side) => side.role === "runs" && side.class === from);
  const target = sides.find((side) => side.class === to && side.defined_by === to_loader && side.role !== "hides");
  const others = sides.filter((side) => side !== runs && side !== target);
  /** @param {Side} side */
  const isCallers = (side) => side.class === from || (side.class !== to && to_loader !== null && side.loader === from_loader && from_loader !== to_loader);
  // The JVM's message has a method's parameters too, and names it where the finding does not.
  const used = /^[\w$<>]+\([^()]*\)/.exec(message.split(` ${to}.`)[1] ?? "")?.[0] ?? member;
  const left = others.filter(isCallers).map((side) => sideCard(side, from_loader));
  const right = others.filter((side) => !isCallers(side)).map((side) => sideCard(side, to_loader));
  return [
    loaderBox(scene, from_loader, [classCard(scene, from, from_loader, runs), ...left]),
    arrow(used ? "uses" : to_loader ? "refers to" : "needs", used),
    loaderBox(scene, to_loader, [classCard(scene, to, to_loader, target), ...right]),
  ];
}

/**
 * @param {Scene} scene
 * @param {Side[]} sides
 */
function copyParts(scene, [first, ...rest]) {
  const left = loaderBox(scene, first.defined_by, [sideCard(first, first.defined_by)]);
  if (rest.length === 0) return [left];
  const { role, defined_by } = rest[0];
  const link = role === "hides" ? arrow("wins over") : h("div", "link tie", h("span", {}, role === "may-see" ? "or" : "and"));
  return [left, link, loaderBox(scene, defined_by, rest.map((side) => sideCard(side, defined_by)))];
}

/**
 * @param {string} verb
 * @param {string | null} [member]
 */
const arrow = (verb, member) => h("div", "link arrow", h("span", {}, verb), member && h("code", {}, member.split(/(?<=[(.])|(?<=[a-z])(?=[A-Z])/).flatMap((part) => [part, h("wbr")])));

/**
 * @param {Scene} scene
 * @param {string | null} name
 * @param {Part[]} cards
 */
function loaderBox(scene, name, cards) {
  if (name === null) return h("div", "box absent", h("header", {}, h("strong", {}, "Not found")), cards);
  const policy = scene.tree.loaders.find((loader) => loader.name === name)?.policy;
  return h("div", `box ${hueOf(scene, name)}`, h("header", {}, loaderChip(scene, name), h("span", "faint", policy)), cards);
}

/**
 * One end of the arrow.
 * @param {Scene} scene
 * @param {string} name
 * @param {string | null} loader
 * @param {Side | undefined} side
 */
function classCard(scene, name, loader, side) {
  const source = side?.source ?? sourceOf(scene.index, name, loader);
  return h("div", "card actor", classLink(name), source && jarLabel(source), side && remarks(side, loader));
}

/**
 * @param {Side} side
 * @param {string | null} box The loader in whose box the card is drawn.
 */
function sideCard(side, box) {
  const verb = side.role === "hides" ? "never gets" : side.role.replace("-", " ");
  const role = h("span", "role", `${loaderLabel(side.loader)} ${verb} `, side.class && classLink(side.class));
  const source = side.source ? jarLabel(side.source) : "a class that is defined at run time";
  return h("div", `card ${side.role}`, role, source, remarks(side, box));
}

/**
 * @param {Side} side
 * @param {string | null} box
 */
function remarks(side, box) {
  const holder = ![box, side.loader].includes(side.defined_by) && badge("plain", `in ${loaderLabel(side.defined_by)}`);
  const open = side.role === "may-see" && badge("warning", "the disk decides");
  return h("span", "badges", side.coordinates && badge("plain", side.coordinates.version), bytesBadge(side.same_bytes), holder, open);
}
