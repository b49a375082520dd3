// Looks things up in the answers that Rust worked out. No delegation is decided here.

/** @import { Answer, Copy, Group, Index } from "./types.js" */

/** @typedef {{ name: string, lower: string, group: Group }} Entry */
/** @typedef {{ winner: Copy, loser: Copy, order: Answer["order"], askers: Set<string>, groups: Map<Group, boolean | undefined> }} Overlap */

/** @type {WeakMap<Index, Entry[]>} */
const listedEntries = new WeakMap();

/** @param {Group} group */
export const namesIn = (group) => group.classes.map((name) => (group.package ? `${group.package}.${name}` : name));

/**
 * One answer for each loader that was asked.
 * @param {Index} index
 * @param {Group} group
 * @returns {Answer[]}
 */
export const answersFor = (index, group) => index.rows[group.row].map((position) => index.answers[position]);

/**
 * The source from which `loader` defines a class.
 * @param {Index} index
 * @param {string} name
 * @param {string | null} loader
 */
export function sourceOf(index, name, loader) {
  const dot = name.lastIndexOf(".");
  const [itsPackage, simple] = [name.slice(0, Math.max(dot, 0)), name.slice(dot + 1)];
  const group = index.groups.find((it) => it.package === itsPackage && it.classes.includes(simple));
  return group && answersFor(index, group).find((answer) => answer.loader === loader)?.source;
}

/** @param {Index} index */
function entriesOf(index) {
  const entries =
    listedEntries.get(index) ??
    index.groups.flatMap((group) => namesIn(group).map((name) => ({ name, lower: folded(name), group })));
  listedEntries.set(index, entries);
  return entries;
}

/** @param {string} name */
const folded = (name) => name.toLowerCase().replaceAll("$", ".");

/**
 * The classes that match, best first: the whole name, the simple name, its start, then anywhere. Within each, those
 * of the deployment come before those of the platform, and nested classes come last.
 * @param {Index} index
 * @param {string} query Dotted, or as the path of a class file.
 * @param {(group: Group) => boolean} isOwn
 */
export function findClasses(index, query, isOwn) {
  const typed = query.trim().replace(/\.(class|java)$/, "").replace(/[/\\]/g, ".");
  const words = folded(typed).split(/[\s*]+/).filter(Boolean);
  const last = `.${words.at(-1)}`;
  const own = new Set(index.groups.filter(isOwn));
  /** @type {Entry[][]} */
  const ranks = Array.from({ length: 20 }, () => []);
  for (const entry of entriesOf(index)) {
    const { name, lower, group } = entry;
    if (!words.every((word) => lower.includes(word))) continue;
    const near = lower.endsWith(last) ? 2 : lower.startsWith(last, lower.lastIndexOf(".")) ? 3 : 4;
    const closeness = name === typed ? 0 : lower === words[0] ? 1 : near;
    ranks[closeness * 4 + (own.has(group) ? 0 : 2) + (name.includes("$") ? 1 : 0)].push(entry);
  }
  return ranks.flat();
}

/**
 * Each pair of sources of which one hides classes of the other from some loader.
 * @param {Index} index
 */
export function overlapsIn(index) {
  /** @type {Map<string, Overlap>} */
  const pairs = new Map();
  for (const group of index.groups) {
    for (const { asked, loader = "", source = "", hidden = [], order, one_of } of answersFor(index, group)) {
      for (const loser of hidden) {
        const key = JSON.stringify([loader, source, loser.loader, loser.source]);
        const decider = one_of?.includes(loser.source) ? order : undefined;
        const pair = pairs.get(key) ?? { winner: { loader, source }, loser, order: decider, askers: new Set(), groups: new Map() };
        pair.askers.add(asked);
        pair.groups.set(group, loser.identical);
        pairs.set(key, pair);
      }
    }
  }
  return [...pairs.values()];
}
