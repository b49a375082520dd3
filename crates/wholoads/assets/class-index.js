// Looks things up in the answers that Rust worked out. No delegation is decided here.

/** @import { Answer, Copy, Group, Index } from "./types.js" */

/** @typedef {{ name: string, lower: string, group: Group }} Entry */

/**
 * @typedef {object} Overlap
 * @property {Copy} winner
 * @property {Copy} loser
 * @property {Answer["order"]} order
 * @property {Set<string>} askers
 * @property {Map<Group, boolean | undefined>} groups All that both have, each with whether the bytes are the same.
 * @property {Set<Group>} won Those that the winner supplies. The rest come from a third source, or from the loser.
 */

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
 * The dotted name in the path of a class file or in a descriptor. `which/names.rs` reads the same forms.
 * @param {string} typed
 */
function plainName(typed) {
  const path = typed.trim().replaceAll("\\", "/").replace(/^.*(?:!\/|(?:WEB-INF|BOOT-INF|target)\/classes\/)/, "");
  const name = /^\[*L(.+);$/.exec(path)?.[1] ?? path;
  return name.replace(/\.(class|java)$/, "").replace(/^\/+/, "").replaceAll("/", ".");
}

/**
 * The classes that match, best first: the whole name, the simple name, its start, then anywhere. Within each, those
 * of the deployment come before those of the platform, and nested classes come last.
 * @param {Index} index
 * @param {string} query Dotted, as the path of a class file, or as a descriptor.
 * @param {(group: Group) => boolean} isOwn
 */
export function findClasses(index, query, isOwn) {
  const typed = plainName(query);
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
  /** @type {Map<string, Overlap[]>} */
  const byWinner = new Map();
  const keyOf = (/** @type {Copy} */ { loader, source }) => JSON.stringify([loader, source]);
  const contested = index.groups.flatMap((group) => answersFor(index, group).filter((it) => it.hidden).map((answer) => ({ group, answer })));
  for (const { group, answer } of contested) {
    const { asked, loader = "", source = "", hidden = [], order, one_of } = answer;
    const winner = { loader, source };
    for (const loser of hidden) {
      let pair = pairs.get(keyOf(winner) + keyOf(loser));
      if (!pair) {
        pair = { winner, loser, order: one_of?.includes(loser.source) ? order : undefined, askers: new Set(), groups: new Map(), won: new Set() };
        pairs.set(keyOf(winner) + keyOf(loser), pair);
        byWinner.set(keyOf(winner), [...(byWinner.get(keyOf(winner)) ?? []), pair]);
      }
      pair.askers.add(asked);
      pair.won.add(group);
      pair.groups.set(group, loser.identical);
    }
  }
  // Two sources also share the classes for which the one that wins elsewhere loses.
  for (const { group, answer } of contested) {
    const { loader = "", source = "", hidden = [] } = answer;
    const present = new Set([{ loader, source }, ...hidden].map(keyOf));
    for (const copy of hidden) {
      for (const pair of byWinner.get(keyOf(copy)) ?? []) {
        if (!present.has(keyOf(pair.loser)) || pair.won.has(group)) continue;
        const [own, other] = [pair.winner, pair.loser].map((it) => group.contents?.[it.source]);
        pair.groups.set(group, own === undefined || other === undefined ? undefined : own === other);
      }
    }
  }
  return [...pairs.values()];
}
