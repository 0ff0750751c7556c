// Which frames the figures and tables are about.

import { viewed } from "./address.js";

/** A range in the address, written as for --frames. @param {Run} run @param {string} name @returns {Span | null} */
export function viewedSpan({ all }, name) {
  const [text, from, dash, to] = /^(?:all|(\d+)(-)?(\d*))$/.exec(viewed(name) ?? "") ?? [];
  if (text === undefined) return null;
  const [first, last] = text === "all" ? [0, Infinity] : dash ? [Number(from), to === "" ? Infinity : Number(to)] : [0, Number(from) - 1];
  const span = { first: Math.max(first, all.first), last: Math.min(last, all.last) };
  return span.first > span.last ? null : span;
}

/** @param {Bar[]} bars @returns {Span} */
export function extentOf(bars) {
  return bars.reduce(({ first, last }, bar) => ({ first: Math.min(first, bar.first), last: Math.max(last, bar.last) }), { first: Infinity, last: 0 });
}

/** @param {Run} run @param {Chosen["kind"]} kind @param {(bar: Bar) => boolean} has @returns {Chosen} */
function chosenBy(run, kind, has) {
  const bars = run.bars.filter(has);
  const numbers = new Set(run.stride === 1 ? bars.map(({ frame }) => frame) : []);
  const { first, last } = extentOf(bars);
  return { kind, first, last, bars, has, hasFrame: (frame) => (run.stride === 1 ? numbers.has(frame) : frame >= first && frame <= last) };
}

/** @param {Run} run @returns {Chosen} */
function choose(run) {
  const span = viewedSpan(run, "frames");
  const chosen = span !== null ? chosenBy(run, "range", ({ first, last }) => last >= span.first && first <= span.last)
    : viewed("frames") === "hitches" && run.stride === 1 ? chosenBy(run, "hitches", (bar) => bar.counts && bar.hitches > 0) : null;
  const isPlay = chosen === null || (chosen.kind === "range" && run.bars.every((bar) => bar.counts === chosen.has(bar)));
  return isPlay || chosen.bars.length === 0 ? chosenBy(run, "play", ({ counts }) => counts) : chosen;
}

/** @type {WeakMap<Run, {address: string | null, chosen: Chosen}>} */
const lastChosen = new WeakMap();

/** For play, glprof has worked everything out. Any other choice is added up here. @param {Run} run */
export function selectionOf(run) {
  const last = lastChosen.get(run);
  const chosen = last?.address === viewed("frames") ? last.chosen : choose(run);
  lastChosen.set(run, { address: viewed("frames"), chosen });
  return chosen;
}
