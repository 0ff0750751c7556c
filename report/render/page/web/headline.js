// The top of a run: what it is, its finding, which frames are selected, and their figures.

import { go, viewed } from "./address.js";
import { button, element, note, region, reveal } from "./dom.js";
import { boundOf, figuresOf } from "./figures.js";
import { findingSection } from "./finding.js";
import { counted, ms, spanOption, spanText, whole } from "./format.js";
import { frameLink } from "./frames.js";
import { openItem } from "./item.js";
import { selectionOf, viewedSpan } from "./selection.js";

const MOST_PHASE_BUTTONS = 12;

/** Unlike a button, it is broken across lines with its sentence. @param {string} text @param {() => void} action */
function wordsThatLead(text, action) {
  const node = element("a", { href: "#" }, text);
  node.addEventListener("click", (event) => {
    event.preventDefault();
    action();
  });
  return node;
}

/** @param {Run} run */
function mentionsOf(run) {
  const { item, hitchFrame } = run.summary.finding;
  return [
    ...(hitchFrame === null ? [] : [{ text: `frame ${hitchFrame}`, show: () => frameLink(run, hitchFrame, `frame ${hitchFrame}`) }]),
    ...(item === null ? [] : [{ text: item.text, show: () => wordsThatLead(item.text, () => (item.by ? openItem(item.by, item.name) : reveal("subjects-program"))) }]),
  ];
}

/** @param {Run} run */
export function headline(run) {
  const { summary } = run;
  const tags = Object.entries(summary.run?.tags ?? {}).map(([key, value]) => `${key}=${value}`);
  const facts = [summary.gpu || "unknown GPU", summary.driver, summary.run?.started, ...tags];
  return element("section", {}, element("h1", {}, summary.source), note(facts.filter(Boolean).join(" · ")),
    run.which && element("p", { id: "which" }, run.which), findingSection(summary.finding, mentionsOf(run)));
}

/** The worst first. @param {Run} run */
export function selectedHitches(run) {
  const { bars } = selectionOf(run);
  const marked = new Set(bars.flatMap(({ hitches, first, last }) => (hitches > 0 ? Array.from({ length: Math.min(last - first + 1, 2 * run.stride) }, (_, i) => first + i) : [])));
  return Object.values(run.hitches).filter(({ frame }) => marked.has(frame)).sort((a, b) => b.frameMs - b.usualMs - (a.frameMs - a.usualMs));
}

/** It stays in sight, since every figure below depends on it. @param {Run} run */
export function selectionBar(run) {
  const { phases, playFrames, hitchCount } = run.summary;
  // What a fixed step leaves out cuts play into many pieces, none of which is a scene.
  const scenes = phases.filter(({ kind }) => !["hold", "picture", "turn"].includes(kind));
  const hasPieces = scenes.length === phases.length && phases.filter(({ kind }) => kind === "play").length > 1;
  const others = scenes.filter(({ kind }) => kind !== "play" || hasPieces).slice(0, MOST_PHASE_BUTTONS);
  return region("selection", ["frames"], () => {
    const [selection, span] = [selectionOf(run), viewedSpan(run, "frames")];
    /** @param {string} text @param {string | null} frames */
    const choice = (text, frames) => button(text, () => go({ frames, zoom: null }), { "aria-pressed": String(viewed("frames") === frames) });
    const [worst] = selectedHitches(run);
    const titles = { play: phases.length > 0 && `${whole(playFrames)} frames of play`, hitches: "The hitches alone", range: null };
    const isKnown = viewed("frames") === null || selection.kind !== "play" || run.bars.some(({ frame }) => frame >= (span?.first ?? Infinity) && frame <= (span?.last ?? 0));
    return [
      element("b", {}, titles[selection.kind] || `Frames ${spanText(selection)}`),
      choice(phases.length > 0 ? "Play" : "Whole run", null),
      hitchCount > 0 && run.stride === 1 && choice("Hitches", "hitches"),
      ...others.map((phase) => choice(`${phase.kind} ${spanText(phase)}`, spanOption(phase))),
      phases.length > 0 && choice("Whole run", "all"),
      !isKnown && element("span", { class: "warning" }, `The address names no frames of this run, which has ${spanText(run.all)}.`),
      selection.kind === "range" && run.stride > 1 && viewed("frames") !== "all" && viewed("frames") !== spanOption(selection) &&
        element("span", { class: "warning" }, `A bar is ${run.stride} frames, so this is a little more than ${viewed("frames")}.`),
      worst && frameLink(run, worst.frame, `Worst hitch: frame ${worst.frame}, ${ms(worst.frameMs)} ms`),
    ];
  });
}

/** @param {Run} run */
export function figureTiles(run) {
  const { frameTime, gpuTime, playFrames, hitchCount } = figuresOf(run);
  const { kind, bars } = selectionOf(run);
  const { lowMs, highMs, meanMs } = run.summary.gpuTime;
  const doubt = gpuTime.atMost ? ", at most" : highMs - lowMs <= meanMs / 50 ? "" : kind === "play" ? ` (${ms(lowMs)}–${ms(highMs)})` : ", estimated";
  const bound = kind === "play" ? null : boundOf(bars);
  /** @param {number | null | undefined} value @param {(value: number) => string} format @param {string} caption */
  const tile = (value, format, caption) => typeof value === "number" && element("div", { class: "figure" }, element("b", {}, format(value)), element("span", { class: "soft" }, caption));
  const [rate, time] = [(/** @type {number} */ value) => value.toFixed(1), (/** @type {number} */ value) => `${ms(value)} ms`];
  return [
    ...(frameTime?.fps ? [tile(frameTime.fps, rate, "average FPS"), tile(frameTime.onePercentLowFps, rate, "1% low FPS"),
      tile(frameTime.medianMs, time, "median frame"), tile(frameTime.p99Ms, time, "99th percentile")] : []),
    tile(gpuTime.meanMs, time, `GPU time${doubt}`), tile(hitchCount, whole, `${hitchCount === 1 ? "hitch" : "hitches"} in ${counted(playFrames, "frame")}`),
    bound && tile(bound.share, (share) => `${whole(100 * share)}%`, bound.name),
  ];
}
