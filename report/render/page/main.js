import { showComparison } from "./compare.js";
import { choices, destroyCharts } from "./dom.js";
import { showHistory } from "./history.js";
import { showRun } from "./run.js";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {PageData} */
const pageData = JSON.parse(byId("data").textContent ?? "");

/** @type {{name: string, show: (main: HTMLElement) => void}[]} */
const views = pageData.runs.map((run) => ({ name: run.summary.file, show: (main) => showRun(main, run) }));
const { diff: pageDiff, history: pageHistory } = pageData;
if (pageDiff) views.unshift({ name: "Comparison", show: (main) => showComparison(main, pageDiff, pageData.runs) });
if (pageHistory) views.unshift({ name: "History", show: (main) => showHistory(main, pageHistory.series) });
let currentView = 0;

/** @param {number} index */
function showView(index) {
  currentView = index;
  destroyCharts();
  byId("main").replaceChildren();
  views[index].show(byId("main"));
  document.title = `${views[index].name} · glprof`;
}

const theme = document.documentElement.dataset;
theme.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
byId("theme").addEventListener("click", () => {
  theme.theme = theme.theme === "dark" ? "light" : "dark";
  showView(currentView);
});
byId("views").append(...choices(views.map((view) => view.name), showView));
