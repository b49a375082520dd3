// The talk with `wholoads serve`. The what-ifs live here, so each tab of the browser has its own.

/** @import { Contents, Edit, Explained, Failure, ServedView, Trial } from "./types.js" */

const RECONNECT_MILLISECONDS = 1000;
const SERVER_GONE = { message: "wholoads serve does not answer.", help: "The page carries on when it is started again." };

export class Session {
  /** @type {Trial} */
  trial = { edits: [] };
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
        this.isConnected = false;
        changed();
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
    void this.#load();
  }

  /**
   * Adds edits to the trial. One that flips `delegate` back takes the first flip away.
   * @param {Edit[]} additions
   */
  apply(additions) {
    let { edits } = this.trial;
    for (const edit of additions) {
      const earlier = edits.find((it) => it.action === "delegate" && edit.action === "delegate" && it.webapp === edit.webapp);
      if (edits.some((it) => JSON.stringify(it) === JSON.stringify(edit))) continue;
      edits = earlier ? edits.filter((it) => it !== earlier) : [...edits, edit];
    }
    this.change({ edits });
  }

  /**
   * Takes a jar out of a loader, and puts it in another unless `to` is null.
   * @param {string} jar
   * @param {string} from
   * @param {string | null} to
   */
  move(jar, from, to) {
    const copied = this.trial.edits.find((it) => it.action === "copy" && it.jar === jar && it.loader === from);
    const edits = this.trial.edits.filter((it) => it !== copied);
    // A removal takes the jar from every loader, so it goes before the copies that are to stay.
    if (!copied) edits.unshift({ action: "remove", jar });
    if (to !== null) edits.push({ action: "copy", jar, loader: to });
    this.change({ edits });
  }

  /**
   * @param {string} log
   * @returns {Promise<Explained>}
   */
  explain(log) {
    return post("explain", { trial: this.trial, log }).catch((error) => ({ error: { message: error.message } }));
  }

  async #load() {
    this.#pending?.abort();
    const pending = (this.#pending = new AbortController());
    this.#changed();
    /** @type {ServedView | undefined} */
    const view = await post("view", this.trial, pending.signal).catch(() => undefined);
    if (pending !== this.#pending) return;
    this.#pending = undefined;
    this.isConnected = view !== undefined;
    this.view = view ?? this.view;
    this.contents = view?.contents ?? this.contents;
    this.#changed();
  }
}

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
