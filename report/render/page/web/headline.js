// The top of a run: what it is, which frames are selected, and their verdict and figures.

import { go, viewed } from "./address.js";
import { button, element, note, region } from "./dom.js";
import { counted, ms, spanOption, spanText, whole } from "./format.js";
import { frameLink } from "./frames.js";
import { describeItem } from "./item.js";
import { itemsOf, selectionOf, viewedSpan } from "./model.js";

const MOST_PHASE_BUTTONS = 12;

/** @param {Run} run @param {Table} table */
function describeLead(run, table) {
  const [top] = itemsOf(run, table);
  if (top === undefined || table.lead === "" || !table.clear) return [table.lead];
  return [table.lead, button(top.name === "(none)" ? "clears, copies and barriers" : describeItem(top), () => {
    go({ table: "program", item: top.name });
    document.getElementById("item")?.scrollIntoView({ block: "nearest" });
  }, { class: "link" }), "."];
}

/** @param {Run} run */
function verdictOf(run) {
  const { verdict, tables, thread } = selectionOf(run);
  const threadMs = thread === null ? 0 : thread.runningMs + thread.asleepMs + thread.waitingMs;
  return [
    element("p", { class: "verdict" },
      verdict && element("b", {}, `${verdict.text}. `),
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
  const warnings = [summary.finding.ending, ...summary.finding.warnings].filter(Boolean);
  return element("section", {}, element("h1", {}, summary.source), note(facts.filter(Boolean).join(" · ")),
    region("verdict", ["frames"], () => verdictOf(run)), note(summary.finding.frames),
    warnings.length > 0 && element("p", { class: "warning" }, warnings.join(" ")));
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
    // What a fixed step leaves out cuts play into many pieces, none of which is a scene.
    const scenes = phases.filter(({ kind }) => kind !== "hold" && kind !== "picture");
    const hasPieces = scenes.length === phases.length && phases.filter(({ kind }) => kind === "play").length > 1;
    const others = scenes.filter(({ kind }) => kind !== "play" || hasPieces);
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
