// The view of one run.

import { go, viewed, watch } from "./address.js";
import { lineChart } from "./charts.js";
import { cpuCard } from "./cpu.js";
import { CATEGORIES, button, card, colourOf, element, note, region, reveal, shareBar, swatch } from "./dom.js";
import { figuresOf } from "./figures.js";
import { ms, percent, whole } from "./format.js";
import { addOpenFrame } from "./frame.js";
import { addFrameChart, frameLink } from "./frames.js";
import { figureTiles, headline, selectedHitches, selectionBar } from "./headline.js";
import { addRanking } from "./ranking.js";
import { selectionOf } from "./selection.js";
import { clickThrough, sortableTable } from "./table.js";
import { whyCards } from "./why.js";

const MIB = 1024 * 1024;

/** @param {Figures} figures */
function categoryCard({ categories }) {
  /** @param {string} title @param {keyof Times} key @returns {Column<string> | false} */
  const column = (title, key) => categories.render[key] !== null && { title, value: (name) => categories[name][key] ?? 0, show: (name) => ms(categories[name][key] ?? 0) };
  return card("Categories, in ms a frame", [], sortableTable("categories", [
    { title: "category", value: (name) => name, show: (name) => swatch(name, name) },
    column("mean", "meanMs"), column("median", "medianMs"), column("p95", "p95Ms"), column("p99", "p99Ms"),
    { title: "share", value: (name) => categories[name].share, show: (name) => shareBar(categories[name].share, name) },
  ], CATEGORIES));
}

/** @param {Run} run */
function hitchCard(run) {
  const [hitches, { hitchCount }] = [selectedHitches(run), figuresOf(run)];
  const table = sortableTable("hitches", [
    { title: "frame", value: (hitch) => hitch.frame, show: (hitch) => frameLink(run, hitch.frame) },
    { title: "ms", value: (hitch) => hitch.frameMs, show: (hitch) => ms(hitch.frameMs) },
    { title: "likely cause", value: (hitch) => hitch.explanation },
  ], hitches, clickThrough);
  table.classList.add("short");
  return card(hitches.length < hitchCount ? `The worst ${whole(hitches.length)} of ${whole(hitchCount)} hitches` : "Hitches", [], hitches.length > 0 ? table : note(hitchCount > 0 ? "The page explains only the worst hitches of the run." : "None."));
}

/** @param {Figures} figures */
function histogramCard({ frameTime }) {
  if (frameTime === null || frameTime.histogram.length === 0) return null;
  const tallest = Math.max(...frameTime.histogram.map((bin) => bin.frames), 1);
  const columns = frameTime.histogram.map((bin) =>
    element("div", {}, whole(bin.frames), element("i", { style: `height: ${130 * bin.frames / tallest}px` }), `${ms(bin.fromMs)}+`));
  return card("Frames by frame time, in ms", [], element("div", { class: "histogram" }, ...columns));
}

/** @param {HTMLElement} parent @param {Run} run */
function addMemoryCard(parent, run) {
  const holder = element("div", { class: "chart small" });
  parent.append(card("Memory, by frame", [swatch("compute", "GL objects, estimated"), swatch("render", "resident")], holder));
  const chart = lineChart(holder, run.memory.map(([frame, gpu, resident]) => [frame, gpu / MIB, resident / MIB]), {
    labels: ["frame", "GL", "resident"], colors: [colourOf("compute"), colourOf("render")], drawPoints: run.memory.length < 3, interactionModel: {},
    axes: { y: { axisLabelWidth: 60, axisLabelFormatter: (value) => `${value} MiB` } },
  });
  watch(["frames"], () => {
    const { first, last } = selectionOf(run);
    chart.updateOptions({ dateWindow: [first, last + 1] });
  });
}

/** @param {Run} run */
function footnote({ summary, stride, details }) {
  const paragraph = note(
    summary.run && `Measured with ${summary.timing} timing at ${summary.run.settings?.detail} detail; profiling cost about ${percent(summary.overheadShare)}.`,
    details.length < summary.lines && `To stay small, this page holds the events of ${whole(details.length)} of ${whole(summary.lines)} frames: the worst ones, and others evenly spread. Figures and tables cover every frame.`,
    stride > 1 && `Each bar is the slowest of ${stride} frames, so a range has no percentiles here; glprof summary --frames gives them.`);
  paragraph.id = "thinned";
  return paragraph;
}

/** @param {HTMLElement} main @param {Run} run */
function addTimings(main, run) {
  main.append(selectionBar(run), region("figures", ["frames"], () => figureTiles(run)),
    region("thread", ["frames"], () => [selectionOf(run).kind === "play" && run.thread !== "" && note(run.thread)]));
  addFrameChart(main, run);
  addOpenFrame(main, run);
  addRanking(main, run);
  main.append(region("hitches", ["frames"], () => [hitchCard(run)]), ...(run.stacks === null ? [] : [cpuCard(run)]),
    region("spread", ["frames"], () => [categoryCard(figuresOf(run)), histogramCard(figuresOf(run))]));
  if (run.memory.length > 0) addMemoryCard(main, run);
  main.append(footnote(run));
}

/** Beside an answer, the timings would be a second and worse one. So they wait until they are asked for. @param {HTMLElement} main @param {Run} run */
function addTimingsOnRequest(main, run) {
  const names = ["timings", "frames", "frame", "table", "item"];
  const ask = button("Show the frames between the experiments", () => {
    go({ timings: 1 });
    reveal("watched");
  });
  const section = main.appendChild(element("section", { id: "watched" }, ask));
  watch(names, () => {
    if (!ask.isConnected || names.every((name) => viewed(name) === null)) return;
    section.replaceChildren(element("h2", {}, "The frames between the experiments"), element("p", {}, run.watchedNote), note(run.summary.finding.frames));
    addTimings(main, run);
  });
}

/** @param {HTMLElement} main @param {Run} run */
export function showRun(main, run) {
  main.append(headline(run), ...(run.why === null ? [] : whyCards(run, run.why)));
  (run.summary.finding.evidence === "experiments" ? addTimingsOnRequest : addTimings)(main, run);
}
