// The view of one run.

import { CATEGORIES, button, card, colourOf, element, figureRow, lineChart, ms, percent, swatch, whole } from "./dom.js";
import { addFrameChart, barsOf } from "./frames.js";
import { describeItem, rankingCard, shareBar, sortableTable } from "./tables.js";
import { timelineCard } from "./timeline.js";

const MIB = 1024 * 1024;

/** @param {Run} run */
function headline(run) {
  const { summary } = run;
  /** @type {Record<string, string>} */
  const names = { cpu: "CPU-bound", gpu: "GPU-bound", vsync: "Vsync-bound" };
  const verdict = element("p", { id: "verdict", class: "verdict" });
  if (summary.verdict !== null) {
    const { bound, shares } = summary.verdict;
    verdict.append(element("b", {}, names[bound]), ` in ${Math.round(100 * shares[bound])}% of frames. `);
  }
  const top = run.tables.program.find((item) => !item.name.startsWith("("));
  if (top !== undefined && top.share > 0) verdict.append(`${percent(top.share)} of GPU time goes to ${describeItem(top)}.`);
  const tags = Object.entries(summary.run?.tags ?? {}).map(([key, value]) => `${key}=${value}`);
  const facts = [summary.gpu || "unknown GPU", summary.driver, summary.run?.started, ...tags];
  const warnings = [
    summary.complete ? "" : "The run did not end cleanly, so its last frames may be missing.",
    summary.dropped + summary.lostFrames > 0 ? `${whole(summary.dropped)} calls were dropped and ${whole(summary.lostFrames)} frames lost.` : "",
    summary.timedFrames < summary.frames ? `${whole(summary.frames - summary.timedFrames)} frames have no GPU times.` : "",
  ];
  return element("section", {}, element("h1", {}, summary.source), element("p", { class: "soft" }, facts.filter(Boolean).join(" · ")),
    verdict, element("p", { class: "warning" }, warnings.join(" ")));
}

/** @param {Summary} summary */
function figures({ frameTime, gpuTime, frames, hitchCount }) {
  const pace = frameTime === null || frameTime.fps === 0 ? [] : [
    [frameTime.fps.toFixed(1), "average FPS"], [frameTime.onePercentLowFps.toFixed(1), "1% low FPS"],
    [`${ms(frameTime.medianMs)} ms`, "median frame"], [`${ms(frameTime.p99Ms)} ms`, "99th percentile frame"],
  ];
  return figureRow([...pace, [`${ms(gpuTime.meanMs)} ms`, "GPU time a frame"], [whole(hitchCount), `hitches in ${whole(frames)} frames`]]);
}

/** @param {Summary} summary */
function categoryCard({ categories }) {
  /** @param {string} title @param {keyof Times} key @returns {Column<string>} */
  const column = (title, key) => ({ title, value: (name) => categories[name][key], show: (name) => ms(categories[name][key]) });
  return card("Categories, in ms a frame", [], sortableTable([
    { title: "category", value: (name) => name, show: (name) => swatch(name, name) },
    column("mean", "meanMs"), column("median", "medianMs"), column("p95", "p95Ms"), column("p99", "p99Ms"),
    { title: "share", value: (name) => categories[name].share, show: (name) => shareBar(categories[name].share, name) },
  ], CATEGORIES));
}

/** @param {Summary} summary @param {(frame: number) => void} open */
function hitchCard({ hitches, hitchCount }, open) {
  const table = sortableTable([
    { title: "frame", value: (hitch) => hitch.frame, show: (hitch) => button(String(hitch.frame), () => open(hitch.frame)) },
    { title: "ms", value: (hitch) => hitch.frameMs, show: (hitch) => ms(hitch.frameMs) },
    { title: "likely cause", value: (hitch) => hitch.explanation },
  ], hitches);
  table.style.maxHeight = "190px";
  const title = hitches.length < hitchCount ? `The worst ${whole(hitches.length)} hitches` : "Hitches";
  return card(title, [], hitches.length > 0 ? table : element("p", { class: "soft" }, "None."));
}

/** @param {{fromMs: number, frames: number}[]} bins */
function histogramCard(bins) {
  const tallest = Math.max(...bins.map((bin) => bin.frames), 1);
  const columns = bins.map((bin) =>
    element("div", {}, whole(bin.frames), element("i", { style: `height: ${130 * bin.frames / tallest}px` }), `${ms(bin.fromMs)}+`));
  return card("Frames by frame time, in ms", [], element("div", { class: "histogram" }, ...columns));
}

/** @param {HTMLElement} parent @param {number[][]} samples */
function addMemoryCard(parent, samples) {
  const holder = element("div", { class: "chart small" });
  parent.append(card("Memory", [swatch("compute", "GL objects, estimated"), swatch("render", "resident")], holder));
  lineChart(holder, samples.map(([seconds, gpu, resident]) => [seconds, gpu / MIB, resident / MIB]), {
    labels: ["s", "GL", "resident"], colors: [colourOf("compute"), colourOf("render")], drawPoints: samples.length < 3,
    axes: {
      x: { axisLabelFormatter: (value) => `${Number(Number(value).toFixed(2))} s` },
      y: { axisLabelWidth: 60, axisLabelFormatter: (value) => `${value} MiB` },
    },
  });
}

/** @param {Run} run @param {number} kept */
function footnote({ summary, stride }, kept) {
  const method = `Measured with ${summary.timing} timing at ${summary.run?.settings?.detail} detail; profiling cost about ${percent(summary.overheadShare)}.`;
  return element("p", { id: "thinned", class: "soft" }, [
    summary.run === null ? "" : method,
    kept < summary.frames ? `To stay small, this page holds the events of ${whole(kept)} of ${whole(summary.frames)} frames: the worst hitches, and others evenly spread.` : "",
    stride > 1 ? `Each bar is the slowest of ${stride} frames.` : "",
    kept < summary.frames ? "Figures and tables cover every frame." : "",
  ].join(" "));
}

/** @param {HTMLElement} main @param {Run} run */
export function showRun(main, run) {
  const { summary } = run;
  const bars = barsOf(run);
  const rows = Object.keys(run.details).map(Number);
  const frameHolder = element("div", { id: "frame" });
  /** @param {number} row @param {number} frame */
  const open = (row, frame) => {
    const nearest = rows.reduce((a, b) => (Math.abs(b - row) < Math.abs(a - row) ? b : a));
    const note = nearest === row ? "" : `The events of frame ${frame} were thinned out, so this is the nearest frame that has them; glprof export --format json --frame ${frame} gives the real ones.`;
    frameHolder.replaceChildren(timelineCard(run, run.details[nearest], note));
    markChosen(row);
  };
  /** @param {number} frame */
  const openFrame = (frame) => {
    const bar = bars.reduce((a, b) => (Math.abs(b.frame - frame) < Math.abs(a.frame - frame) ? b : a));
    open(rows.find((row) => run.details[row].frame === frame) ?? bar.row, frame);
    frameHolder.scrollIntoView({ block: "nearest" });
  };
  main.append(headline(run), figures(summary));
  const markChosen = addFrameChart(main, run, bars, (bar) => open(bar.row, bar.frame));
  const last = element("div", { class: "pair" }, ...(summary.frameTime === null ? [] : [histogramCard(summary.frameTime.histogram)]));
  main.append(frameHolder, rankingCard(run), element("div", { class: "pair" }, categoryCard(summary), hitchCard(summary, openFrame)), last, footnote(run, rows.length));
  if (run.memory.length > 0) addMemoryCard(last, run.memory);
  const middle = rows[Math.floor(rows.length / 2)];
  open(middle, run.details[middle].frame);
}
