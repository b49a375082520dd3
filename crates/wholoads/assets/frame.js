// What surrounds every view: the verdict, the tabs, and the state of the server.

import { currentAddress, linkTo } from "./address.js";
import { classesView } from "./classes-view.js";
import { fill, h, keepingPlace } from "./dom.js";
import { findingsView } from "./findings-view.js";
import { loadersView } from "./loaders-view.js";
import { measuredOverlaps, overlapsView } from "./overlaps-view.js";
import { traceView } from "./trace-view.js";
import { whatIfBar } from "./what-if-bar.js";
import { breakable, emptyState } from "./widgets.js";
import { applicationNoun, counted, figure, placeLabel, splitPath } from "./words.js";

/** @import { Address } from "./address.js" */
/** @import { Session } from "./session.js" */
/** @import { Component, Contents, Scene } from "./types.js" */

/** @type {{ id: string, label: string, draw: (scene: Scene, address: Address) => Node, count?: (scene: Scene) => number }[]} */
const VIEWS = [
  { id: "findings", label: "Findings", draw: findingsView, count: (scene) => scene.check.findings.length },
  { id: "loaders", label: "Loaders", draw: loadersView, count: (scene) => scene.tree.loaders.length },
  { id: "overlaps", label: "Overlaps", draw: overlapsView, count: (scene) => measuredOverlaps(scene).length },
  { id: "classes", label: "Classes", draw: classesView },
  { id: "trace", label: "Stack trace", draw: traceView },
];

export class Frame {
  #header = h("header", "masthead");
  #notices = h("div", "notices");
  #tabs = h("nav", { class: "tabs", "aria-label": "Views" });
  #main = h("main", { tabindex: "-1" });
  /** @type {Contents | undefined} */
  #contents;
  #session;

  /** @param {Session} [session] */
  constructor(session) {
    this.#session = session;
    fill(document.body, h("div", "top", this.#header, this.#tabs), this.#notices, this.#main);
    addEventListener("hashchange", () => this.#drawView());
    addEventListener("keydown", (event) => this.#pressed(event));
  }

  /** @param {Contents | undefined} contents */
  show(contents) {
    const session = this.#session;
    keepingPlace(() => {
      fill(this.#header, masthead(contents, session));
      fill(this.#notices, session && [failureBanner(session), whatIfBar(session)]);
    });
    this.#main.ariaBusy = String(session?.isBusy ?? false);
    this.#main.classList.toggle("stale", Boolean(session?.failure));
    if (contents !== this.#contents || !contents) {
      this.#contents = contents;
      this.#drawView();
    }
  }

  get #views() {
    return VIEWS.filter(({ id }) => id !== "trace" || this.#session);
  }

  #drawView() {
    if (!this.#contents) return void fill(this.#main, !this.#session?.failure && emptyState("Checking the deployment…"));
    const scene = { ...this.#contents, session: this.#session };
    const address = currentAddress();
    const shown = this.#views.find(({ id }) => id === address.view) ?? VIEWS[0];
    const tabs = this.#views.map(({ id, label, count }, at) => {
      const state = { "aria-current": id === shown.id && "page", "aria-keyshortcuts": String(at + 1), "data-key": `tab ${id}` };
      return h("a", { href: linkTo({ view: id }), ...state }, label, count && h("span", "count", figure(count(scene))));
    });
    const hadFocus = this.#main.contains(document.activeElement);
    keepingPlace(() => {
      fill(this.#tabs, tabs, h("span", "keys faint", h("kbd", {}, `1–${tabs.length}`), " views ", h("kbd", {}, "/"), " search ", h("kbd", {}, "↑↓"), " rows"));
      fill(this.#main, shown.draw(scene, address));
    });
    if (hadFocus && document.activeElement === document.body) this.#main.focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target instanceof HTMLElement && target.matches("input, textarea, select")) {
      if (key === "Escape") this.#main.focus({ preventScroll: true });
      return;
    }
    const field = () => /** @type {HTMLInputElement | null} */ (this.#main.querySelector("input, textarea"));
    const view = key === "/" && !field() ? "classes" : this.#views[Number(key) - 1]?.id;
    if (view) {
      // Drawn at once, so that the next key finds it.
      history.pushState(null, "", linkTo({ view }));
      this.#drawView();
    }
    if (key === "/") {
      event.preventDefault();
      field()?.focus();
      field()?.select();
    }
  }
}

/**
 * @param {Contents | undefined} contents
 * @param {Session} [session]
 */
function masthead(contents, session) {
  const brand = h("div", "brand", h("strong", {}, "wholoads"), contents && h("span", { class: "faint", title: contents.tree.root }, splitPath(contents.tree.root).name));
  const bar = h("div", "bar-top", brand, session && liveness(session), h("button", { class: "quiet theme", "aria-label": "Switch between light and dark", "data-key": "theme", click: switchTheme }));
  if (!contents) return [bar];
  const { check, tree } = contents;
  const [errors, warnings, notes] = ["error", "warning", "note"].map((severity) => check.findings.filter((it) => it.severity === severity));
  const failing = check.webapps.filter((path) => errors.some((it) => it.webapp === path));
  /** @param {string[]} paths */
  const applications = (paths) => counted(paths.length, applicationNoun(tree, paths));
  const where = failing.length > 3 ? applications(failing) : failing.join(", ");
  const verdict = errors.length === 0 ? "No errors" : counted(errors.length, "error") + (where && ` in ${where}`);
  const milder = Object.entries({ warning: warnings, note: notes, "accepted finding": check.suppressed });
  const rest = milder.filter(([, all]) => all.length).map(([noun, all]) => counted(all.length, noun));
  /** @param {Component} component */
  const basis = ({ name, version, home }) => h("span", { title: home ? `installed at ${home}` : "from an index" }, `${name} ${version}`);
  document.title = `${verdict} · wholoads`;
  return [
    bar,
    h("div", "verdict", h("h1", errors.length ? "error" : "good", verdict), h("span", "faint", rest.join(", "))),
    h("p", "facts faint", basis(tree.container), basis(tree.jdk), h("span", {}, applications(check.webapps)), h("span", {}, counted(check.classes, "class"))),
    tree.what_if && h("p", "remark", h("strong", {}, "What if: "), tree.what_if.join("; ")),
  ];
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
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
function failureBanner({ failure, contents }) {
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
