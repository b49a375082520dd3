// What a move to another Java or Tomcat takes.

import { fill, h } from "./dom.js";
import { badge, breakable, emptyState, section, sentence } from "./widgets.js";
import { counted } from "./words.js";

/** @import { Scene, Upgrade, WorkItem, WorkList } from "./types.js" */

const CHANGES = {
  "old-namespace": "The old namespace",
  "left-the-jdk": "What has left the JDK",
  "left-the-container": "What has left the container",
  "closed-internal": "Closed internals",
  "old-bytecode-library": "Bytecode libraries that are too old",
};
const AFTERWARDS = {
  passes: { tone: "good", text: "passes" },
  "not-tried": { tone: "warning", text: "needs a jar that is not at hand" },
  fails: { tone: "error", text: "still fails" },
};

/** The choice outlives the view, and is planned again whenever the deployment changes. */
const move = { java: "", tomcat: "", isAsked: false };

/** @param {Scene} scene */
export function upgradeView({ session, tree }) {
  const results = h("div", { class: "explanations", "aria-live": "polite" });
  const plan = async () => {
    if (!session || !move.isAsked) return;
    if (!move.java && !move.tomcat) return void fill(results, emptyState("Choose a Java or a Tomcat to move to"));
    const { java, tomcat } = move;
    fill(results, h("p", "faint", "Trying the move…"));
    const upgrade = await session.upgrade(java ? Number(java) : undefined, tomcat || undefined);
    if (java === move.java && tomcat === move.tomcat) fill(results, workLists(upgrade));
  };
  /**
   * @param {"java" | "tomcat"} key
   * @param {string} label
   * @param {(string | number)[]} versions
   */
  const target = (key, label, versions) => {
    const options = versions.map(String).map((version) => h("option", { value: version, selected: version === move[key] }, version));
    const list = h("select", { "data-key": `to ${key}`, change: () => void (move[key] = list.value) }, h("option", { value: "" }, "as it is"), options);
    return h("label", {}, `${label} `, list);
  };
  const click = () => {
    move.isAsked = true;
    void plan();
  };
  void plan();
  const controls = h(
    "div",
    "upgrade-controls",
    target("java", "To Java", session?.view?.java_releases ?? []),
    tree.container.name === "Tomcat" && target("tomcat", "To Tomcat", session?.view?.tomcat_versions ?? []),
    h("button", { class: "primary", "data-key": "plan", click }, "Plan the upgrade"),
    h("span", "faint", "It starts from the files on disk, without the what-ifs."),
  );
  return h("div", "trace upgrade", h("div", "panel", controls), results);
}

/** @param {Upgrade} upgrade */
function workLists({ error, assumed = [], steps = [], webapps = [], shared = [], remaining = [] }) {
  if (error) return [h("p", { class: "banner error", role: "alert" }, h("strong", {}, error.message), error.help)];
  const order = steps.map(({ title, webapps: owners, tried }) => h("li", {}, owners.length > 0 && h("strong", {}, `${owners.join(", ")}: `), sentence(title), " ", !tried && badge("plain", "not tried")));
  return [
    h(
      "div",
      "panel",
      h("h2", {}, "Order of work"),
      order.length > 0 ? h("ol", "work-order", order) : h("p", {}, "There is nothing to do."),
      remaining.map((title) => h("p", "tone error", `The server still fails: ${title}`)),
      assumed.map((text) => h("p", "remark", `Assumed: ${text}`)),
    ),
    ...webapps.map(workList),
    shared.length > 0 && h("div", "panel", h("h2", {}, "Shared jars"), workItems(shared)),
  ];
}

/** @param {WorkList} list */
function workList({ webapp, items, outcome, remaining, errors_today }) {
  const { tone, text } = AFTERWARDS[outcome];
  return h(
    "div",
    "panel",
    h("h2", {}, `${webapp} `, badge(tone, `then ${text}`)),
    errors_today > 0 && h("p", "faint", `It has ${counted(errors_today, "error")} today, which the list leaves out.`),
    remaining.map((title) => h("p", "tone error", sentence(title))),
    items.length > 0 ? workItems(items) : h("p", "faint", "The move changes nothing that it uses."),
  );
}

/** @param {WorkItem[]} items */
function workItems(items) {
  /** @param {string | null} phase */
  const reach = (phase) => (phase ? badge("warning", phase === "request" ? "reached on request" : `reached at ${phase}`) : badge("plain", "not seen to be reached"));
  /** @param {WorkItem} item */
  const row = ({ name, summary, reached, own_classes, cures }) => {
    const classes = own_classes.map((own) => h("li", {}, h("code", {}, breakable(own.class)), " ", reach(own.reached)));
    return h(
      "li",
      {},
      h("p", {}, h("strong", {}, name), " ", sentence(summary), " ", reach(reached)),
      classes.length > 0 && h("details", {}, h("summary", {}, counted(classes.length, "class")), h("ul", {}, classes)),
      h("p", "faint", sentence(`Cure: ${cures.map(({ title }) => title).join(", or ")}`)),
    );
  };
  return Object.entries(CHANGES).map(([kind, heading]) => {
    const alike = items.filter((item) => item.kind === kind);
    return alike.length > 0 && section(heading, h("ul", "work-items", alike.map(row)));
  });
}
