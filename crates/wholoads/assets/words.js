// Names and figures as people read them.

/** @import { Contents, Finding, Place } from "./types.js" */

/** @param {number} number */
export const figure = (number) => number.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/** The nouns for applications, by how the name of the loader starts. `findings/census.rs` has the same. */
const APPLICATION_KINDS = Object.entries({ "webapp:": "webapp", "ear:": "EAR", "bundle:": "bundle", launched: "application" });

/**
 * What the applications at `paths` are called: by their kind, if they have the same.
 * @param {Contents["tree"]} tree
 * @param {string[]} paths
 */
export function applicationNoun(tree, paths) {
  const names = tree.loaders.filter(({ webapp }) => webapp !== undefined && paths.includes(webapp)).map(({ name }) => name);
  const nouns = [...new Set(names.map((name) => APPLICATION_KINDS.find(([start]) => name.startsWith(start))?.[1] ?? "loader"))];
  return (nouns.length === 1 && nouns[0]) || "application";
}

/** What happens to a webapp, the worst first. `verdict.rs` has the same words. */
export const OUTCOMES = {
  "fails-to-start": { tone: "error", text: "fails to start" },
  unknown: { tone: "error", text: "was not checked to the end" },
  "fails-on-some-requests": { tone: "error", text: "starts, and fails on some requests" },
  starts: { tone: "good", text: "starts" },
};

/**
 * When a finding first matters. Nothing was seen to reach a note, so it has no time.
 * @param {Finding} finding
 */
export const phaseLabel = ({ severity, phase }) => severity !== "note" && { start: "at start", request: "on a request", shutdown: "at shutdown" }[phase];

/** @param {Contents} contents */
export function verdictOf({ check, tree }) {
  const errors = check.findings.filter((it) => it.severity === "error");
  if (errors.length === 0) return { tone: "good", text: "No errors" };
  const failing = check.webapps.filter((path) => errors.some((it) => it.webapp === path));
  const where = failing.length > 3 ? counted(failing.length, applicationNoun(tree, failing)) : failing.join(", ");
  return { tone: "error", text: counted(errors.length, "error") + (where && ` in ${where}`) };
}

/**
 * The title, which starts with the webapp unless it names it already.
 * @param {Finding} finding
 */
export const titleWithWebapp = ({ title, webapp }) => (webapp === null || title.split(/[ ,:']/).includes(webapp) ? title : `${webapp}: ${title}`);

/** @param {string} loader */
export const loaderLabel = (loader) => loader.replace(/^webapp:/, "");

/** @param {Place} place */
export const placeLabel = (place) => (place.line ? `${place.file}:${place.line}` : place.file);

/**
 * The folder and the last part of a path. `WEB-INF/classes` stays whole, since `classes` alone says little.
 * @param {string} path
 */
export function splitPath(path) {
  const name = /(WEB-INF\/classes|^jrt:.*|[^/]*)\/?$/.exec(path)?.[0] ?? path;
  return { folder: path.slice(0, path.length - name.length), name };
}

/**
 * Whether `text` has each word of `query`, in any case.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
export function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}
