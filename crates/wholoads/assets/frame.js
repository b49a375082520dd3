// What surrounds every view: the masthead, the tabs, and the what-if bar.

import { REMEMBERED, currentAddress, linkTo } from "./address.js";
import { classesView } from "./classes-view.js";
import { fill, h, keepingPlace, scrollPositions } from "./dom.js";
import { findingsView } from "./findings-view.js";
import { loadersView } from "./loaders-view.js";
import { failureBanner, masthead } from "./masthead.js";
import { measuredOverlaps, overlapsView } from "./overlaps-view.js";
import { traceView } from "./trace-view.js";
import { upgradeView } from "./upgrade-view.js";
import { whatIfBar } from "./what-if-bar.js";
import { emptyState } from "./widgets.js";
import { figure } from "./words.js";

/** @import { Address } from "./address.js" */
/** @import { Session } from "./session.js" */
/** @import { Contents, Scene } from "./types.js" */

/** @type {{ id: string, label: string, draw: (scene: Scene, address: Address) => Node, count?: (scene: Scene) => number, needsServer?: boolean }[]} */
const VIEWS = [
  { id: "findings", label: "Findings", draw: findingsView, count: (scene) => scene.check.findings.length },
  { id: "loaders", label: "Loaders", draw: loadersView, count: (scene) => scene.tree.loaders.length },
  { id: "overlaps", label: "Overlaps", draw: overlapsView, count: (scene) => measuredOverlaps(scene).length },
  { id: "classes", label: "Classes", draw: classesView },
  { id: "trace", label: "Stack trace", draw: traceView, needsServer: true },
  { id: "upgrade", label: "Upgrade", draw: upgradeView, needsServer: true },
];

/**
 * A view as the reader left it. `node` is good only for the `contents` that it was drawn from.
 * @typedef {{ link: string, node: Node, contents: Contents, scrolled?: Map<string | undefined, number> }} LeftView
 */

export class Frame {
  #header = h("header", "masthead");
  #notices = h("div", { class: "notices", "data-key": "notices" });
  #tabs = h("nav", { class: "tabs", "aria-label": "Views" });
  #main = h("main", { tabindex: "-1" });
  /** @type {Contents | undefined} */
  #contents;
  #session;
  /** @type {Map<string, LeftView>} */
  #left = new Map();
  /** @type {LeftView | undefined} */
  #shown;

  /** @param {Session} [session] */
  constructor(session) {
    this.#session = session;
    fill(document.body, h("div", "top", this.#header, this.#tabs), this.#notices, this.#main);
    addEventListener("hashchange", () => this.#drawView());
    addEventListener("keydown", (event) => this.#pressed(event));
    addEventListener(REMEMBERED, () => this.#noteAddress());
    // What else sticks to the top of the window, or is scrolled to, must stay below the notices.
    const measure = () => document.documentElement.style.setProperty("--covered", `${this.#notices.matches(".pinned") ? this.#notices.offsetHeight : 0}px`);
    new ResizeObserver(measure).observe(this.#notices);
  }

  /** @param {Contents | undefined} contents */
  show(contents) {
    const session = this.#session;
    const hadFocus = this.#notices.contains(document.activeElement);
    keepingPlace(() => {
      fill(this.#header, masthead(contents, session));
      fill(this.#notices, session && [failureBanner(session), whatIfBar(session)]);
    });
    if (hadFocus && document.activeElement === document.body) this.#notices.querySelector("select")?.focus({ preventScroll: true });
    this.#notices.classList.toggle("pinned", this.#notices.querySelector(".trying, .banner, .remark") !== null);
    this.#main.ariaBusy = String(session?.isBusy ?? false);
    this.#main.classList.toggle("stale", Boolean(session?.failure));
    if (contents !== this.#contents || !contents) {
      this.#contents = contents;
      this.#drawView();
    }
  }

  get #views() {
    return VIEWS.filter(({ needsServer }) => !needsServer || this.#session);
  }

  /**
   * The address at which the reader left a view.
   * @param {string} id
   */
  #linkToView(id) {
    return this.#left.get(id)?.link ?? linkTo({ view: id });
  }

  #noteAddress() {
    if (!this.#shown) return;
    this.#shown.link = linkTo({ ...currentAddress(), view: currentAddress().view ?? VIEWS[0].id });
    this.#tabs.querySelector("[aria-current]")?.setAttribute("href", this.#shown.link);
  }

  #drawView() {
    const contents = this.#contents;
    if (!contents) return void fill(this.#main, !this.#session?.failure && emptyState("Checking the deployment…"));
    const scene = { ...contents, session: this.#session };
    const address = currentAddress();
    const view = this.#views.find(({ id }) => id === address.view) ?? VIEWS[0];
    if (this.#shown) this.#shown.scrolled = scrollPositions(this.#main);
    this.#shown = undefined;

    const left = this.#left.get(view.id);
    const isAsLeft = left?.contents === contents && left.link === linkTo({ ...address, view: view.id });
    const shown = isAsLeft ? left : { link: "", node: view.draw(scene, address), contents, scrolled: left?.scrolled };
    this.#left.set(view.id, (this.#shown = shown));
    const tabs = this.#views.map(({ id, label, count }, at) => {
      const state = { "aria-current": id === view.id && "page", "aria-keyshortcuts": String(at + 1), "data-key": `tab ${id}` };
      return h("a", { href: this.#linkToView(id), ...state }, label, count && h("span", "count", figure(count(scene))));
    });
    const hadFocus = this.#main.contains(document.activeElement);
    keepingPlace(() => {
      fill(this.#tabs, tabs, h("span", "keys faint", h("kbd", {}, `1–${tabs.length}`), " views ", h("kbd", {}, "/"), " search ", h("kbd", {}, "↑↓"), " rows"));
      fill(this.#main, shown.node);
    }, shown.scrolled);
    this.#noteAddress();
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
    if (view && this.#left.get(view) !== this.#shown) {
      // Drawn at once, so that the next key finds it.
      history.pushState(null, "", this.#linkToView(view));
      this.#drawView();
    }
    if (key === "/") {
      event.preventDefault();
      field()?.focus();
      field()?.select();
    }
  }
}
