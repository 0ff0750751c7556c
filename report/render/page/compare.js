// Two sets of runs, side by side.

import { card, element, ms, whole } from "./dom.js";
import { addFrameChart, barsOf } from "./frames.js";
import { sortableTable } from "./tables.js";

/** @param {number | null} share */
export function signed(share) {
  return share === null ? "" : `${share > 0 ? "+" : ""}${(100 * share).toFixed(1)}%`;
}

/** @param {string} heading @param {Change[]} rows */
function changeTable(heading, rows) {
  const longest = Math.max(...rows.map((row) => Math.max(row.baseMs, row.newMs)));
  /** @param {number} value @param {string} colour */
  const bar = (value, colour) => element("span", {}, ms(value),
    element("span", { class: "bar" }, element("i", { style: `width: ${100 * value / longest}%; background: var(--${colour})` })));
  /** @param {Change} row */
  const remark = (row) => row.verdict ?? (row.status !== "kept" ? row.status ?? "" : row.significant ? "" : "within noise");
  return sortableTable([
    { title: heading, value: (row) => row.title ?? [row.label, row.name, row.function].filter(Boolean).join(" · ") },
    { title: "base ms", value: (row) => row.baseMs, show: (row) => bar(row.baseMs, "soft") },
    { title: "new ms", value: (row) => row.newMs, show: (row) => bar(row.newMs, "render") },
    { title: "change", value: (row) => row.change ?? Infinity, show: (row) => signed(row.change) },
    { title: "interval", value: (row) => row.low ?? 0, show: (row) => (row.low === null ? "" : `${signed(row.low)} to ${signed(row.high)}`) },
    { title: "verdict", value: remark, show: (row) => element("span", { class: row.verdict === "regression" ? "warning" : "" }, remark(row)) },
  ], rows);
}

/** @param {HTMLElement} main @param {Diff} diff @param {Run[]} runs one of each side */
export function showComparison(main, diff, runs) {
  main.append(element("section", {},
    element("h1", { class: diff.verdict === "regression" ? "warning" : "" }, `${runs[1].summary.source}: ${diff.verdict}`),
    element("p", { class: "soft" }, `Runs: ${whole(diff.base.runs)} base, ${whole(diff.new.runs)} new. Threshold ${100 * diff.threshold}%.`),
    ...diff.notes.map((note) => element("p", {}, `Note: ${note}.`))), card("Time a frame", [], changeTable("figure", diff.metrics)));
  for (const [key, rows] of Object.entries(diff.culprits)) {
    if (rows.length > 0) main.append(card(`What changed, by ${key}`, [], changeTable(key, rows)));
  }
  const columns = runs.map((run, i) => element("div", {}, element("p", { class: "soft" }, `${i === 0 ? "Base" : "New"}: ${run.summary.file}`)));
  main.append(element("div", { class: "pair" }, ...columns));
  runs.forEach((run, i) => {
    const mark = addFrameChart(columns[i], run, barsOf(run), (bar) => mark(bar.row));
  });
}
