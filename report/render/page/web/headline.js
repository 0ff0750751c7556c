// The top of a run: what it is, which frames are selected, and their verdict and figures.

import { go, viewed } from "./address.js";
import { button, element, note, region } from "./dom.js";
import { counted, ms, percent, spanOption, spanText, whole } from "./format.js";
import { frameLink } from "./frames.js";
import { describeItem } from "./item.js";
import { itemsOf, selectionOf, viewedSpan } from "./model.js";

const NOTABLE_COST = 0.1;
const MOST_PHASE_BUTTONS = 12;
/** @type {Record<string, string>} */
const BOUND_TITLES = { cpu: "CPU-bound", gpu: "GPU-bound", vsync: "Vsync-bound", capped: "Capped" };

/** @param {Run} run @param {Table} table */
function describeLead(run, table) {
  const [top] = itemsOf(run, table);
  if (top === undefined || top.share === 0 || (top.name === "(none)" && table.size === 1)) return [];
  if (!table.clear) return [`No program is clearly the costliest${table.seconds > 0 ? ` yet; record for about ${whole(table.seconds)} s to tell` : ""}.`];
  return [`${percent(top.share)} of GPU time goes to `, button(top.name === "(none)" ? "clears, copies and barriers" : describeItem(top), () => {
    go({ table: "program", item: top.name });
    document.getElementById("item")?.scrollIntoView({ block: "nearest" });
  }, { class: "link" }), "."];
}

/** @param {Run} run */
function verdictOf(run) {
  const { verdict, overheadShare, tables, thread } = selectionOf(run);
  const threadMs = thread === null ? 0 : thread.runningMs + thread.asleepMs + thread.waitingMs;
  return [
    element("p", { class: "verdict" },
      ...(verdict === null ? [] : [element("b", {}, BOUND_TITLES[verdict.bound]), ` in ${whole(100 * verdict.shares[verdict.bound])}% of frames. `]),
      verdict && overheadShare > NOTABLE_COST && `Profiling took ${whole(100 * overheadShare)}% of their time, which is left out of this. `,
      ...describeLead(run, tables.program)),
    thread && note(`The render thread ran for ${whole(100 * thread.runningMs / threadMs)}% of the time, slept or was blocked for ${whole(100 * thread.asleepMs / threadMs)}%,`,
      `and waited for a core for ${whole(100 * thread.waitingMs / threadMs)}%.`),
  ];
}

/** @param {Run} run */
export function headline(run) {
  const { summary } = run;
  const tags = Object.entries(summary.run?.tags ?? {}).map(([key, value]) => `${key}=${value}`);
  const facts = [summary.gpu || "unknown GPU", summary.driver, summary.run?.started, ...tags];
  const warnings = [
    summary.ending === "hang" && `No frame for the last ${whole(summary.silentSeconds ?? 0)} s: the program hung.`,
    summary.ending === "killed" && summary.endedCleanly && "The program crashed.",
    ...summary.caveats.map(({ text }) => text),
    !summary.endedCleanly && "The run did not end cleanly, so its last frames may be missing.",
    summary.dropped + summary.lostFrames > 0 && `${whole(summary.dropped)} calls were dropped and ${whole(summary.lostFrames)} frames lost.`,
    summary.timedFrames < summary.frames && `${whole(summary.frames - summary.timedFrames)} frames have no GPU times.`,
  ].filter(Boolean);
  return element("section", {}, element("h1", {}, summary.source), note(facts.filter(Boolean).join(" · ")),
    region("verdict", ["frames"], () => verdictOf(run)), warnings.length > 0 && element("p", { class: "warning" }, warnings.join(" ")));
}

/** It stays in sight, since every figure below depends on it. @param {Run} run */
export function selectionBar(run) {
  const { phases } = run.summary;
  return region("selection", ["frames"], () => {
    const [selection, wanted] = [selectionOf(run), viewedSpan(run, "frames")];
    /** @param {string} text @param {Span | null} span */
    const choice = (text, span) => button(text, () => go({ frames: span && spanOption(span), zoom: null }),
      { "aria-pressed": String(span === null ? wanted === null : wanted !== null && spanOption(span) === spanOption(selection)) });
    const worst = run.hitches[selection.hitches[0]];
    const others = phases.filter(({ kind }) => kind !== "play" || phases.filter((each) => each.kind === kind).length > 1);
    return [
      element("b", {}, wanted === null && phases.length > 0 ? `${whole(selection.frames)} frames of play` : `Frames ${spanText(selection)}`),
      (phases.length > 0 || wanted !== null) && choice(phases.length > 0 ? "Play" : "Whole run", null),
      ...others.slice(0, MOST_PHASE_BUTTONS).map((phase) => choice(`${phase.kind} ${spanText(phase)}`, phase)),
      phases.length > 0 && choice("Whole run", run.all),
      wanted !== null && spanOption(wanted) !== spanOption(selection) &&
        element("span", { class: "warning" }, `This is the nearest range that the page has; glprof html --frames ${spanOption(wanted)} gives the exact one.`),
      wanted === null && viewed("frames") !== null &&
        element("span", { class: "warning" }, `The address names no frames of this run, which has ${spanText(run.all)}.`),
      worst && frameLink(run, worst.frame, `Worst hitch: frame ${worst.frame}, ${ms(worst.frameMs)} ms`),
    ];
  });
}

/** @param {Selected} selection */
export function figureTiles({ frameTime, gpuTime, frames, hitchCount }) {
  const pace = frameTime === null || frameTime.fps === 0 ? [] : [
    [frameTime.fps.toFixed(1), "average FPS"], [frameTime.onePercentLowFps.toFixed(1), "1% low FPS"],
    [`${ms(frameTime.medianMs)} ms`, "median frame"], [`${ms(frameTime.p99Ms)} ms`, "99th percentile"],
  ];
  const estimated = gpuTime.highMs - gpuTime.lowMs > gpuTime.meanMs / 50;
  const doubt = gpuTime.atMost ? ", at most" : estimated ? ` (${ms(gpuTime.lowMs)}–${ms(gpuTime.highMs)})` : "";
  return [...pace, [`${ms(gpuTime.meanMs)} ms`, `GPU time${doubt}`], [whole(hitchCount), `${hitchCount === 1 ? "hitch" : "hitches"} in ${counted(frames, "frame")}`]]
    .map(([value, caption]) => element("div", { class: "figure" }, element("b", {}, value), element("span", { class: "soft" }, caption)));
}
