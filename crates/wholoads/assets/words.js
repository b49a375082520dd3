// Names and figures as people read them.

/** @import { Contents, Place } from "./types.js" */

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
const APPLICATION_KINDS = Object.entries({ "webapp:": "webapp", "ear:": "EAR", "bundle:": "bundle" });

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
