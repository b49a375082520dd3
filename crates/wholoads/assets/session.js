// The talk with `wholoads serve`. The what-ifs live here, so each tab of the browser has its own.

import { loaderLabel, splitPath } from "./words.js";

/** @import { Contents, Edit, Explained, Failure, Outcome, ServedView, Trial, Upgrade, WhatIf } from "./types.js" */

const RECONNECT_MILLISECONDS = 1000;
const SERVER_GONE = { message: "wholoads serve does not answer.", help: "The page carries on when it is started again." };

export class Session {
  /** @type {Trial} */
  trial = { steps: [] };
  /** @type {WhatIf[]} The steps that were last taken out of the trial, because the files have them now. */
  made = [];
  /** @type {ServedView | undefined} The server's last answer. */
  view;
  /** @type {Contents | undefined} The last contents that could be made, which outlast a broken file. */
  contents;
  isConnected = true;
  /** @type {AbortController | undefined} */
  #pending;
  #changed = () => {};

  get isBusy() {
    return this.#pending !== undefined;
  }

  /** @returns {Failure | undefined} */
  get failure() {
    return this.isConnected ? this.view?.error : SERVER_GONE;
  }

  /** @returns {Outcome | undefined} What the present trial does, once that is known. */
  get outcome() {
    const { effect, moved = [], steps = [] } = this.view ?? {};
    return effect && !this.isBusy && !this.failure ? { effect, moved, steps } : undefined;
  }

  /**
   * Follows the deployment's files for as long as the page is open.
   * @param {() => void} changed
   */
  async follow(changed) {
    this.#changed = changed;
    let known = 0;
    for (;;) {
      const revision = await post("revision", this.isConnected ? known : 0).catch(() => undefined);
      if (revision === undefined) {
        const wasConnected = this.isConnected;
        this.isConnected = false;
        if (wasConnected) changed();
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MILLISECONDS));
      } else if (revision !== known || !this.isConnected) {
        known = revision;
        await this.#load();
      }
    }
  }

  /** @param {Partial<Trial>} changes */
  change(changes) {
    this.trial = { ...this.trial, ...changes };
    this.made = [];
    void this.#load();
  }

  /**
   * Adds a step to the trial, which is made and undone whole.
   * @param {string} label
   * @param {Edit[]} edits
   */
  try(label, edits) {
    const { steps } = this.trial;
    // Until the answer comes, the page still offers what has just been tried.
    if (steps.at(-1)?.label !== label) this.change({ steps: [...steps, { label, edits }] });
  }

  /**
   * A flip back takes the first flip away.
   * @param {string} webapp
   * @param {boolean} delegate
   */
  setDelegate(webapp, delegate) {
    const { steps } = this.trial;
    const earlier = steps.findLast(({ edits }) => edits.some((it) => it.action === "delegate" && it.webapp === webapp));
    const [only, ...others] = earlier?.edits ?? [];
    if (only?.action === "delegate" && only.delegate !== delegate && others.length === 0) this.change({ steps: steps.filter((it) => it !== earlier) });
    else this.try(`delegate = ${delegate} for ${webapp}`, [{ action: "delegate", webapp, delegate }]);
  }

  /** @param {string} jar */
  drop(jar) {
    this.try(`without ${jar}`, [{ action: "remove", jar }]);
  }

  /**
   * @param {string} jar
   * @param {string} from
   * @param {string} to
   */
  move(jar, from, to) {
    const label = `${splitPath(jar).name} moved from ${loaderLabel(from)} to ${loaderLabel(to)}`;
    this.try(label, [{ action: "copy", jar, loader: to }, { action: "remove", jar }]);
  }

  /**
   * @param {string} log
   * @returns {Promise<Explained>}
   */
  explain(log) {
    return post("explain", { trial: this.#question, log }).catch(asFailure);
  }

  /**
   * @param {number | undefined} java
   * @param {string | undefined} tomcat
   * @returns {Promise<Upgrade>}
   */
  upgrade(java, tomcat) {
    return post("upgrade", { java, tomcat }).catch(asFailure);
  }

  /** The trial as the server takes it. */
  get #question() {
    return { ...this.trial, steps: this.trial.steps.map(({ edits }) => edits) };
  }

  /**
   * Takes out the steps that the deployment has without them.
   * @param {ServedView} view
   */
  #dropWhatIsMade(view) {
    const isMade = (/** @type {unknown} */ _, /** @type {number} */ at) => view.steps?.[at].state === "made";
    const { steps } = this.trial;
    if (!steps.some(isMade)) return;
    this.made = steps.filter(isMade);
    this.trial = { ...this.trial, steps: steps.filter((step, at) => !isMade(step, at)) };
    view.steps = view.steps?.filter(({ state }) => state !== "made");
  }

  async #load() {
    this.#pending?.abort();
    const pending = (this.#pending = new AbortController());
    this.#changed();
    /** @type {ServedView | undefined} */
    const view = await post("view", this.#question, pending.signal).catch(() => undefined);
    if (pending !== this.#pending) return;
    this.#pending = undefined;
    this.isConnected = view !== undefined;
    if (view) this.#dropWhatIsMade(view);
    this.view = view ?? this.view;
    this.contents = view?.contents ?? this.contents;
    this.#changed();
  }
}

/**
 * `fetch` throws a TypeError where there is no answer at all.
 * @param {Error} error
 */
const asFailure = (error) => ({ error: error instanceof TypeError ? SERVER_GONE : { message: error.message } });

/**
 * @param {string} path
 * @param {unknown} question
 * @param {AbortSignal} [signal]
 */
async function post(path, question, signal) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(question), signal });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
