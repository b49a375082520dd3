// The loader graph, beside the chosen loader's settings and jars.

import { linkTo, remember } from "./address.js";
import { fill, h, oncePerClick } from "./dom.js";
import { holdings, loaderGraph, orderOf, stepLabel } from "./loader-graph.js";
import { badge, breakable, emptyState, inBatches, jarLabel, searchField, section } from "./widgets.js";
import { OUTCOMES, counted, loaderLabel, matcher, placeLabel } from "./words.js";

/** @import { Address } from "./address.js" */
/** @import { Loader, Scene, Source } from "./types.js" */

const ORDER_REMARKS = {
  disk: "Some of these are in the order of this disk. Another disk may list them differently.",
  unknown: "The server's disk decides the order of some of these, when it unpacks the archive.",
};

/**
 * @param {Scene} scene
 * @param {Address} address
 */
export function loadersView(scene, address) {
  const { loaders } = scene.tree;
  const details = h("aside", { class: "panel loader-details", "data-key": "loader details" });
  /**
   * @param {Loader} loader
   * @param {string} filter
   */
  const show = (loader, filter) => {
    remember({ loader: loader.name, q: filter });
    for (const node of graph.querySelectorAll("button")) node.ariaCurrent = node.dataset.key === loader.name ? "true" : null;
    fill(details, loaderDetails(scene, loader, filter));
  };
  const graph = loaderGraph(scene, (loader) => {
    show(loader, "");
    details.scrollTop = 0;
    if (details.offsetLeft === graph.offsetLeft) details.scrollIntoView();
  });
  const failing = loaders.find((it) => it.webapp === scene.check.findings[0]?.webapp);
  const first = address.loader ? loaders.find((it) => it.name === address.loader) : (failing ?? loaders.at(-1));
  if (first) show(first, address.q ?? "");
  else fill(details, emptyState("This loader is gone", `The deployment has no ${loaderLabel(address.loader ?? "")}.`));
  return h("div", "loaders", graph, details);
}

/**
 * @param {Scene} scene
 * @param {Loader} loader
 * @param {string} filter
 */
function loaderDetails(scene, loader, filter) {
  const { webapp, sources } = loader;
  const findings = scene.check.findings.filter((it) => it.webapp === webapp).length;
  const verdict = scene.check.verdicts.find((it) => it.webapp === webapp);
  const steps = orderOf(scene, loader).map((step) => h("li", {}, stepLabel(step), h("span", "faint", ` · ${step.reason}`)));
  const list = h("ol", "sources");
  /** @param {string} query */
  const draw = (query) => {
    const matches = matcher(query);
    inBatches(fill(list), sources.filter((it) => matches(it.source)), (source) => sourceRow(scene, loader, source), 40);
  };
  draw(filter);
  const field = searchField("Filter jars", filter, (q) => {
    remember({ q });
    draw(q);
  });
  const unordered = sources.find((source) => source.order)?.order;
  return [
    h("h2", {}, loaderLabel(loader.name)),
    h("p", "faint", h("code", {}, breakable(loader.class))),
    verdict && h("p", {}, h("strong", `tone ${OUTCOMES[verdict.outcome].tone}`, `It ${OUTCOMES[verdict.outcome].text}.`)),
    verdict?.not_followed && h("p", "remark", h("strong", {}, "Not followed: "), breakable(verdict.not_followed)),
    findings > 0 && h("p", {}, h("a", { href: linkTo({ view: "findings", webapp }) }, counted(findings, "finding"))),
    section(`Order of search: ${loader.policy}`, h("ol", "numbered", steps), delegateRow(scene, loader)),
    section(holdings(scene, loader), unordered && h("p", "faint", ORDER_REMARKS[unordered]), (sources.length > 8 || filter !== "") && field, list),
  ];
}

/**
 * @param {Scene} scene
 * @param {Loader} loader
 */
function delegateRow({ session }, { webapp, delegate, delegate_set_at }) {
  if (webapp === undefined || delegate === undefined) return null;
  const click = oncePerClick(() => session?.setDelegate(webapp, !delegate));
  const named = { role: "switch", "aria-checked": String(delegate), "aria-label": "delegate", "data-key": "delegate" };
  return h(
    "p",
    "delegate",
    session && h("button", { class: "switch", click, ...named }),
    h("code", {}, `delegate = ${delegate}`),
    delegate_set_at && h("span", "faint", `set at ${placeLabel(delegate_set_at)}`),
  );
}

/**
 * @param {Scene} scene
 * @param {Loader} loader
 * @param {Source} source
 */
function sourceRow(scene, loader, { source, owner }) {
  const size = h("span", "faint size", owner === "container" && badge("plain", scene.tree.container.name), counted(scene.sizes[source], "class"));
  return h("li", {}, jarLabel(source), size, owner === "deployment" && sourceActions(scene, loader, source));
}

/**
 * Buttons, not a select: the arrow keys would make a select try each loader that they pass.
 * @param {Scene} scene
 * @param {Loader} loader
 * @param {string} jar
 */
function sourceActions({ session, index }, loader, jar) {
  if (!session) return null;
  const targets = index.asked.filter((name) => name !== loader.name);
  const actions = h("span", "actions");
  const offer = () => {
    const buttons = targets.map((name) => h("button", { click: oncePerClick(() => session.move(jar, loader.name, name)) }, `to ${loaderLabel(name)}`));
    fill(actions, buttons, h("button", { class: "quiet", click: oncePerClick(() => rest()[1].focus()) }, "Cancel"));
    buttons[0].focus();
  };
  const rest = () => {
    const drop = h("button", { "aria-label": `Drop ${jar}`, click: oncePerClick(() => session.drop(jar)) }, "Drop");
    const move = h("button", { "aria-label": `Move ${jar}`, click: oncePerClick(offer) }, "Move…");
    fill(actions, drop, targets.length > 0 && move);
    return [drop, move];
  };
  rest();
  return actions;
}
