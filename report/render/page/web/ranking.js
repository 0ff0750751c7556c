// The table of costs.

import { go, viewed, watch } from "./address.js";
import { cutsCells, isEstimate, selectedItems } from "./costs.js";
import { button, card, element, note, region, shareBar, swatch, toggle } from "./dom.js";
import { figuresOf, sumOf } from "./figures.js";
import { ms, whole } from "./format.js";
import { addChosenItem, describeItem, openItem } from "./item.js";
import { viewedKey } from "./model.js";
import { selectionOf } from "./selection.js";
import { clickThrough, sortableTable } from "./table.js";
import { describeSaving, subjectOf } from "./why.js";

/** @param {Item} item */
const hasInterval = (item) => !item.isUntimed && item.highMs - item.lowMs > item.meanMs / 100;

/** @param {Run} run @param {string} key @param {Table} table @param {Item[]} all @returns {(Column<Item> | false)[]} */
function rankingColumns(run, key, table, all) {
  const onCpu = key === "function";
  const isExact = selectionOf(run).kind === "play" && table.countsExact;
  return [
    { title: key, value: describeItem, show: (item) => button(swatch(item.category, describeItem(item)), () => openItem(key, item.name), { class: "plain" }) },
    { title: "ms a frame", value: (item) => (item.isUntimed ? -1 : item.meanMs), show: (item) => (item.isUntimed ? "not timed" : `${isEstimate(item) ? "~" : ""}${ms(item.meanMs)}`) },
    all.some(hasInterval) && { title: "95% interval", value: (item) => item.highMs, show: (item) => (hasInterval(item) ? `${ms(item.lowMs)}–${ms(item.highMs)}` : "") },
    all.some((item) => hasInterval(item) && item.place) && { title: "place", value: (item) => item.place ?? 0 },
    onCpu && { title: "with its calls", value: (item) => item.totalMs ?? 0, show: (item) => `~${ms(item.totalMs ?? 0)}` },
    !onCpu && { title: "calls", value: (item) => item.callsPerFrame, show: (item) => `${isExact || !isEstimate(item) ? "" : "~"}${item.callsPerFrame.toFixed(1)}` },
    all.some((item) => item.verticesPerFrame) && { title: "vertices", value: (item) => item.verticesPerFrame ?? 0, show: (item) => whole(item.verticesPerFrame ?? 0) },
    all.some(({ name }) => subjectOf(run, name)) && {
      title: "leaving it out saves", value: ({ name }) => subjectOf(run, name)?.savedMs ?? 0,
      show: ({ name }) => [subjectOf(run, name)].map((subject) => (subject ? describeSaving(subject, subject.significant) : ""))[0],
    },
    { title: "share", value: (item) => (item.isUntimed ? -1 : item.share), show: (item) => (item.isUntimed ? "" : shareBar(item.share, item.category)) },
  ];
}

/** @param {Run} run */
function rankingTable(run) {
  const key = viewedKey(run);
  const [table, all, isPlay] = [run.tables[key], selectedItems(run, key), selectionOf(run).kind === "play"];
  const restMs = figuresOf(run).gpuTime.meanMs - sumOf(all, (item) => (item.isUntimed ? 0 : item.meanMs));
  const words = (viewed("search") ?? "").toLowerCase().split(/\s+/);
  const items = all.filter((item) => words.every((word) => `${describeItem(item)} ${item.title}`.toLowerCase().includes(word)));
  return [
    sortableTable("costs", rankingColumns(run, key, table, all), items, (line, item) => {
      line.dataset.name = item.name;
      clickThrough(line);
    }),
    note(items.length === 0 ? "Nothing matches." : "Click a row for its cost over time and its worst frame.",
      key === "function" ? "These are CPU times, of all threads." : "These are GPU times and counts, for one frame.",
      table.counting < table.size && (isPlay || key !== "function") && `The page has the costliest ${whole(table.counting)} of ${whole(table.size)}.`,
      items.some(isEstimate) && (isPlay ? "~ is estimated from samples. Items with the same place cannot be told apart." : "~ is estimated from samples."),
      items.some(({ isUntimed }) => isUntimed) && `What is not timed was drawn in these frames, but only among merged calls. The rows with a time leave ${ms(Math.max(restMs, 0))} ms of the GPU total for it.`,
      key !== "function" && cutsCells(run) && "To stay small, the page keeps costs for a few frames together, so those at the ends of this range are shared out.",
      isPlay && all.some(isEstimate) && Math.abs(table.unexplainedMs ?? 0) > run.summary.gpuTime.meanMs / 100 &&
        `The GPU total, less all items, leaves ${ms(table.unexplainedMs ?? 0)} ms unexplained.`),
  ];
}

/** @param {HTMLElement} parent @param {Run} run */
export function addRanking(parent, run) {
  const keys = Object.keys(run.tables);
  const tabs = keys.map((key) => toggle(key, ["table"], () => viewedKey(run) === key, () => go({ table: key, item: null })));
  const search = element("input", { type: "search", placeholder: "Search", "aria-label": "Search the table" });
  search.addEventListener("input", () => go({ search: search.value || null }, { slight: true }));
  watch(["search"], () => (search.value = viewed("search") ?? ""));
  const table = region("ranking", ["frames", "table", "search"], () => rankingTable(run));
  watch(["frames", "table", "search", "item"], () => {
    for (const line of table.querySelectorAll("tr")) line.classList.toggle("chosen", line.dataset.name === viewed("item"));
  });
  addChosenItem(parent.appendChild(card("Where the time goes", [element("div", { class: "tabs" }, ...tabs), search], table)), run);
}
