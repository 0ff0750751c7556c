// Two sets of runs, side by side.

import { go } from "./address.js";
import { ceilingOf } from "./bars.js";
import { trackOf } from "./costs.js";
import { button, card, element, note, shareBar, swatch } from "./dom.js";
import { findingSection } from "./finding.js";
import { ms, signed, spanOption, spanText, whole } from "./format.js";
import { addBarChart, barLegend, spanOfBars } from "./frames.js";
import { sourceButton } from "./source.js";
import { clickThrough, sortableTable } from "./table.js";

/** @param {Change} row */
function nameOfChange(row) {
  return [...new Set([row.title, row.status && row.name, row.function])].filter(Boolean).join(" · ");
}

/** @param {Change} row */
function remarkOn(row) {
  return row.verdict ?? row.remark ?? "";
}

/** A row of items leads to that item in the run that has it. @param {string} key @param {Change[]} rows @param {Change | undefined} culprit @param {Run} run */
function changeTable(key, rows, culprit, run) {
  const longest = Math.max(...rows.map((row) => Math.max(row.baseMs, row.newMs)));
  const leads = Object.hasOwn(run.tables, key);
  /** @param {Change} row */
  const link = (row) => button(nameOfChange(row), () => go({ tab: row.newMs > 0 ? "new" : "base", table: key, item: (row.newMs > 0 ? null : row.baseName) ?? row.name }, { anew: true }), { class: "plain" });
  return sortableTable(key, [
    { title: key, value: nameOfChange, show: (row) => element("span", {}, row === culprit && element("b", { class: "badge" }, "culprit"), leads ? link(row) : nameOfChange(row)) },
    { title: "base ms", value: (row) => row.baseMs, show: (row) => shareBar(row.baseMs / longest, "soft", ms(row.baseMs)) },
    { title: "new ms", value: (row) => row.newMs, show: (row) => shareBar(row.newMs / longest, row === culprit ? "hitch" : "render", ms(row.newMs)) },
    { title: "change", value: (row) => row.change ?? Infinity, show: (row) => signed(row.change) },
    { title: "interval", value: (row) => row.low ?? 0, show: (row) => (row.low === null ? "" : `${signed(row.low)} to ${signed(row.high)}`) },
    rows.some(remarkOn) && { title: "verdict", value: remarkOn, show: (row) => element("span", { class: row.verdict === "regression" ? "warning" : "" }, remarkOn(row)) },
  ], rows, leads ? clickThrough : undefined);
}

/** @param {Count[]} counts */
function workTable(counts) {
  return sortableTable("work", [
    { title: "count", value: (row) => row.title },
    { title: "base", value: (row) => row.base, show: (row) => whole(row.base) },
    { title: "new", value: (row) => row.new, show: (row) => whole(row.new) },
    { title: "change", value: (row) => row.change ?? Infinity, show: (row) => signed(row.change) },
  ], counts);
}

/** @param {HTMLElement} main @param {Run[]} runs @param {string} key @param {Change | undefined} culprit */
function addSides(main, runs, key, culprit) {
  const sides = runs.map((run, i) => element("div", {}, element("h3", {}, `${i === 0 ? "Base" : "New"}: ${run.summary.file}`)));
  main.append(card("Frames, on one scale", [...barLegend(), culprit && swatch("text", "the culprit")], element("div", { class: "pair" }, ...sides)));
  const top = Math.max(...runs.map((run) => ceilingOf(run.bars)));
  runs.forEach((run, i) => {
    const name = (i === 0 ? culprit?.baseName : null) ?? culprit?.name ?? null;
    const marks = { chosen: null, counts: (/** @type {Bar} */ bar) => bar.counts, track: trackOf(run, key, name) };
    addBarChart(sides[i], run, "Click a frame to open it, or drag over several.", () => marks, (from, to) => {
      go({ tab: i === 0 ? "base" : "new", ...(from === to ? { frame: run.bars[from].frame } : { frames: spanOption(spanOfBars(run, from, to)) }) }, { anew: true });
    }, top);
  });
}

/** @param {Diff} diff */
function picturesCard({ different }) {
  /** @param {string} side @param {string} src */
  const picture = (side, src) => element("figure", {}, element("h3", {}, side), element("img", { src, alt: `${side} picture` }));
  return different?.basePicture && different.newPicture &&
    card(`Frame ${different.frame}, where they differ most`, [], element("div", { class: "pair" }, picture("Base", different.basePicture), picture("New", different.newPicture)));
}

/** @param {HTMLElement} main @param {Diff} diff @param {Run[]} runs one of each side */
export function showComparison(main, diff, runs) {
  /** @param {Change[]} rows */
  const culpritOf = (rows) => (diff.verdict === "regression" ? rows.find((row) => row.significant && row.newMs > row.baseMs) : undefined);
  const key = diff.culprit?.by ?? "program";
  const culprit = diff.culprits[key]?.find((row) => row.name === diff.culprit?.name);
  const { stretch } = diff;
  main.append(element("section", {},
    element("h1", { class: ["regression", "different", "broken"].includes(diff.verdict) ? "warning" : "" }, diff.sentences[0]),
    diff.culprit && element("p", { id: "verdict", class: "verdict" }, diff.culprit.text),
    ...diff.sentences.slice(1).map((text) => element("p", {}, text)),
    stretch && element("p", {}, button(`Show frames ${spanText(stretch)}`, () => go({ tab: "new", frames: spanOption(stretch) }, { anew: true }), { class: "link" })),
    diff.base.runs + diff.new.runs > 2 && note("The charts and the other tabs show one typical run of each side.")),
  card("The new side by itself", [], findingSection(runs[1].summary.finding)), picturesCard(diff) || "");
  addSides(main, runs, key, culprit);
  for (const [each, rows] of Object.entries(diff.culprits)) {
    if (rows.length > 0) main.append(card(`What changed, by ${each}`, [], changeTable(each, rows, culpritOf(rows), runs[1])));
  }
  main.append(card("Time a frame", [], changeTable("figure", diff.metrics, undefined, runs[1])));
  if (diff.work.length > 0) main.append(card("Work a frame", [], workTable(diff.work)));
  if (diff.culprit?.source) main.append(card("The culprit's shader", [], sourceButton(diff.culprit.name, diff.culprit.source)));
  if (diff.repeat) main.append(card("To repeat this", [], element("pre", {}, diff.repeat)));
}

/** What an item of one side is called on the other. @param {Diff | undefined} diff @param {string} key @param {string} name @param {string} side to which the reader goes */
export function twinName(diff, key, name, side) {
  const rows = diff !== undefined && Object.hasOwn(diff.culprits, key) ? diff.culprits[key] : [];
  return (side === "base" ? rows.find((row) => row.name === name)?.baseName : rows.find((row) => row.baseName === name)?.name) ?? name;
}
