import { forgetWatchers, go, viewed, watch } from "./address.js";
import { showComparison, twinName } from "./compare.js";
import { button, fill, link, reveal } from "./dom.js";
import { showHistory } from "./history.js";
import { unpackRun } from "./model.js";
import { showTitles } from "./nights.js";
import { showRun } from "./run.js";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {PageData} data @returns {{id: string, name: string, show: (main: HTMLElement) => void}[]} */
function tabsOf({ runs: packed, diff, history, titles, hasLinks }) {
  const runs = packed.map(unpackRun);
  const sides = diff ? [["base", "Base: "], ["new", "New: "]] : [];
  return [
    ...(titles ? [{ id: "titles", name: "Titles", show: (/** @type {HTMLElement} */ main) => showTitles(main, titles) }] : []),
    ...(history ? [{ id: "history", name: "History", show: (/** @type {HTMLElement} */ main) => showHistory(main, history, hasLinks ?? false) }] : []),
    ...(diff ? [{ id: "comparison", name: "Comparison", show: (/** @type {HTMLElement} */ main) => showComparison(main, diff, runs) }] : []),
    ...runs.map((run, i) => ({ id: sides[i]?.[0] ?? String(i + 1), name: `${sides[i]?.[1] ?? ""}${run.summary.file}`, show: (/** @type {HTMLElement} */ main) => showRun(main, run) })),
  ];
}

/** @type {PageData} */
const pageData = JSON.parse(byId("data").textContent ?? "");
const pageTabs = tabsOf(pageData);
fill(byId("links"), (pageData.links ?? []).map(({ text, path }) => link(text, path)));
const currentTheme = () => viewed("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

/** A frame or an item belongs to a run, so without a tab it is one of the new side. */
function viewedTab() {
  return pageTabs.find(({ id }) => id === (viewed("tab") ?? ((viewed("frame") ?? viewed("item")) && "new"))) ?? pageTabs[0];
}

/** The table and its chosen item come along. @param {string} tab */
function switchTab(tab) {
  const [table, item] = [viewed("table"), viewed("item")];
  go({ tab, table, search: viewed("search"), item: item && twinName(pageData.diff, table ?? "program", item, tab) }, { anew: true });
}

/** What a link has opened. */
function revealLinked() {
  const name = ["frame", "item"].find((each) => viewed(each) !== null);
  if (name !== undefined) reveal(name);
}

let drawnView = "";

watch(["tab", "theme", "frame", "item"], () => {
  const [tab, top] = [viewedTab(), scrollY];
  if (drawnView === `${tab.id} ${currentTheme()}`) return;
  const isSameTab = drawnView.startsWith(`${tab.id} `);
  drawnView = `${tab.id} ${currentTheme()}`;
  forgetWatchers();
  document.documentElement.dataset.theme = currentTheme();
  document.title = `${tab.name} · glprof`;
  fill(byId("views"), pageTabs.map(({ id, name }) => button(name, () => switchTab(id), { "aria-pressed": String(id === tab.id) })));
  fill(byId("main"), []);
  tab.show(byId("main"));
  scrollTo(0, isSameTab ? top : 0);
  if (!isSameTab) revealLinked();
});
addEventListener("hashchange", revealLinked);
byId("theme").addEventListener("click", () => go({ theme: currentTheme() === "dark" ? "light" : "dark" }, { slight: true }));
