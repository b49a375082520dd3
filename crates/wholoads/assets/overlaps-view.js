// Which jars have classes of the same names, and how many.

import { remember } from "./address.js";
import { namesIn, overlapsIn } from "./class-index.js";
import { fill, h } from "./dom.js";
import { badge, classLink, emptyState, inBatches, jarLabel, loaderChip, searchField } from "./widgets.js";
import { counted, figure, loaderLabel, matcher } from "./words.js";

/** @import { Address } from "./address.js" */
/** @import { Overlap } from "./class-index.js" */
/** @import { Copy, Scene } from "./types.js" */

/** @typedef {Overlap & { shared: number, differing: number }} Measured */

/**
 * The sources that are the user's own, as opposed to the JDK's and the container's.
 * @param {Scene} scene
 */
export function ownSources(scene) {
  return new Set(scene.tree.loaders.flatMap((loader) => loader.sources.filter((it) => it.owner === "deployment").map((it) => it.source)));
}

/**
 * The overlaps in which one of the user's own sources takes part, those that differ most first.
 * @param {Scene} scene
 * @returns {Measured[]}
 */
export function measuredOverlaps(scene) {
  const own = ownSources(scene);
  const overlaps = overlapsIn(scene.index).filter(({ winner, loser }) => own.has(winner.source) || own.has(loser.source));
  const measured = overlaps.map((overlap) => {
    let [shared, differing] = [0, 0];
    for (const [{ classes }, identical] of overlap.groups) {
      shared += classes.length;
      if (identical === false) differing += classes.length;
    }
    return { ...overlap, shared, differing };
  });
  return measured.sort((a, b) => b.differing - a.differing || b.shared - a.shared);
}

/**
 * @param {Scene} scene
 * @param {Address} address
 */
export function overlapsView(scene, address) {
  const overlaps = measuredOverlaps(scene);
  if (overlaps.length === 0) return emptyState("No jars overlap", "No loader can reach two copies of any of this deployment's classes.");
  const list = h("ul", "overlaps");
  /** @param {string} query */
  const draw = (query) => {
    const matches = matcher(query);
    const shown = overlaps.filter(({ winner, loser }) => matches(`${winner.source} ${loser.source}`));
    inBatches(fill(list, shown.length === 0 && h("li", {}, emptyState("No jar matches"))), shown, (it) => overlapRow(scene, it));
  };
  draw(address.q ?? "");
  const field = searchField("Filter by jar", address.q ?? "", (q) => {
    remember({ q });
    draw(q);
  });
  const kinds = Object.entries({ differing: "in both, different", shared: "in both", alone: "only here" });
  const legend = h("p", "legend faint", "A jar's classes:", kinds.map(([kind, label]) => h("span", {}, h("i", kind), label)));
  return h("div", "panel flush", h("div", "picker-controls", field, legend), list);
}

/**
 * @param {Scene} scene
 * @param {Measured} overlap
 */
function overlapRow(scene, overlap) {
  const { winner, loser, shared, differing, order, askers, groups, won } = overlap;
  const whom = askers.size > 3 ? counted(askers.size, "loader") : [...askers].map(loaderLabel).join(", ");
  const scope = order ? { disk: "on this disk", unknown: "as the disk decides" }[order] : `for ${whom}`;
  const verb = h("span", "verb", h("strong", {}, order === "unknown" ? "or" : "wins over"), h("span", "faint", scope));
  const isKnown = [...groups.values()].every((identical) => identical !== undefined);
  const bytes = differing > 0 ? badge("warning", `${figure(differing)} different`) : isKnown && badge("plain", "same bytes");
  const supplied = [...won].reduce((sum, { classes }) => sum + classes.length, 0);
  const elsewhere = supplied < shared && h("span", "faint", `another jar wins for ${figure(shared - supplied)}`);
  const extent = h("span", "extent", h("strong", {}, counted(shared, "class")), bytes, elsewhere);
  const names = h("ul", "names");
  const toggle = () => {
    const all = [...groups].flatMap(([group, identical]) => namesIn(group).map((name) => ({ name, differs: identical === false })));
    all.sort((a, b) => Number(b.differs) - Number(a.differs));
    inBatches(fill(names), all, ({ name, differs }) => h("li", {}, classLink(name), " ", differs && badge("warning", "different")), 20);
  };
  const summary = h("summary", {}, share(scene, winner, overlap), verb, share(scene, loser, overlap), extent);
  return h("li", {}, h("details", { toggle }, summary, names));
}

/**
 * A jar, with a bar of how much of it the overlap is.
 * @param {Scene} scene
 * @param {Copy} copy
 * @param {Measured} overlap
 */
function share(scene, { loader, source }, { shared, differing }) {
  const size = scene.sizes[source];
  const parts = Object.entries({ differing, shared: shared - differing }).filter(([, count]) => count > 0);
  const bars = parts.map(([kind, count]) => {
    const bar = h("i", kind);
    bar.style.width = `${(100 * count) / size}%`;
    return bar;
  });
  const gauge = h("span", "gauge", h("span", "bar", bars), h("span", "faint", `${figure(shared)} of ${figure(size)}`));
  return h("span", "share", h("span", "held", jarLabel(source), loaderChip(scene, loader)), gauge);
}
