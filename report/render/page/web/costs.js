// What items cost in the selected frames, and over time. costs.h describes the cells.

import { viewed } from "./address.js";
import { figuresOf, sumOf } from "./figures.js";
import { viewedKey } from "./model.js";
import { functionsInRange, functionsOf, isIdle } from "./samples.js";
import { extentOf, selectionOf } from "./selection.js";

const [FEWEST_STEPS, MOST_STEPS, SAMPLES_A_STEP] = [6, 30, 4];
const MOST_BREAKS = 12; // of steps, where play begins or ends

/** @param {Item} item */
export function isEstimate(item) {
  return item.estimatedShare > 0.01;
}

/** `shares` has, by cell, how much of it counts. @param {Costs} costs @param {Iterable<[number, number]>} shares */
function sumCells({ unitNs, ...columns }, shares) {
  const [timed, estimated, calls, samples] = [columns.timed, columns.estimated, columns.calls, columns.samples]
    .map((column) => sumOf(shares, ([cell, share]) => share * (typeof column === "number" ? column : column[cell])));
  return { timedMs: timed * unitNs / 1e6, estimatedMs: estimated * unitNs / 1e6, calls, samples, isUntimed: calls + estimated > 0 && timed === 0 && samples === 0 };
}

/** A cell that is cut is shared by the GPU time of its bars. @param {Run} run @param {Bar[]} bars */
function sharesOf(run, bars) {
  /** @type {Map<number, number>} */
  const shares = new Map();
  for (const bar of bars) {
    const { gpuMs, count } = run.cellSums[bar.cell];
    shares.set(bar.cell, (shares.get(bar.cell) ?? 0) + (gpuMs > 0 ? bar.gpuMs * bar.timedFrames / gpuMs : 1 / count));
  }
  return shares;
}

/** @param {Bar[]} bars */
function rankedFrames(bars) {
  return sumOf(bars, (bar) => bar.timedFrames) || sumOf(bars, (bar) => bar.frames) || 1;
}

/** @param {Run} run @param {Item} item */
function samplesOf(run, { costs }) {
  return costs === undefined ? Infinity : sumCells(costs, run.cellSums.map((_, cell) => [cell, 1])).samples;
}

/** The interval of an estimate widens with the root of how many fewer samples it has. @param {Run} run @param {Table} table @returns {Item[]} */
function itemsInRange(run, table) {
  const { bars } = selectionOf(run);
  const [shares, frames, gpuMs] = [sharesOf(run, bars), rankedFrames(bars), figuresOf(run).gpuTime.meanMs];
  return table.items.flatMap((item) => {
    const { timedMs, estimatedMs, calls, samples, isUntimed } = sumCells(/** @type {Costs} */ (item.costs), shares);
    const meanMs = (timedMs + estimatedMs) / frames;
    const estimatedShare = estimatedMs / (timedMs + estimatedMs || 1);
    const widening = estimatedShare > 0 ? Math.sqrt(Math.max(samplesOf(run, item) / Math.max(samples, 1), 1)) : 1;
    const [lowMs, highMs] = [item.lowMs, item.highMs].map((end) => Math.min(meanMs * (end / (item.meanMs || 1)) ** widening, Math.max(gpuMs, meanMs)));
    return meanMs + calls === 0 ? [] : [{
      ...item, meanMs, lowMs, highMs, estimatedShare, isUntimed, share: meanMs / (gpuMs || 1), callsPerFrame: calls / frames, place: undefined, verticesPerFrame: null,
    }];
  }).sort((a, b) => Number(a.isUntimed) - Number(b.isUntimed) || b.meanMs - a.meanMs);
}

/** The costliest first. @param {Run} run @param {string} key */
export function selectedItems(run, key) {
  const table = run.tables[key];
  return selectionOf(run).kind === "play" ? table.items.slice(0, table.counting) : key === "function" ? functionsInRange(run) : itemsInRange(run, table);
}

/** Whether the selection cuts through a cell, whose costs are then shared out. @param {Run} run */
export function cutsCells(run) {
  const { kind, has } = selectionOf(run);
  return kind !== "play" && run.bars.some((bar, i) => run.bars[i - 1]?.cell === bar.cell && has(bar) !== has(run.bars[i - 1]));
}

/** Runs of whole cells, with about so many bars each. @param {Run} run @param {number} length */
function stepBars({ bars }, length) {
  const breaksAtPlay = sumOf(bars.keys(), (i) => Number(i > 0 && bars[i].counts !== bars[i - 1].counts)) <= MOST_BREAKS;
  /** @type {Bar[][]} */
  const steps = [];
  bars.forEach((bar, i) => {
    const step = steps.at(-1);
    const ends = step === undefined || (bar.cell !== bars[i - 1].cell && (step.length >= length || (breaksAtPlay && bar.counts !== bars[i - 1].counts)));
    if (ends) steps.push([bar]);
    else step.push(bar);
  });
  return steps;
}

/** Null where it was drawn, but not timed. A function counts with those that it calls. @param {Run} run @param {Item} item @param {Bar[]} bars */
function meanIn(run, { name, costs }, bars) {
  if (costs === undefined) {
    const { first, last } = extentOf(bars);
    return sumOf(run.samples, (each) => (each.frame >= first && each.frame <= last && !isIdle(each) && functionsOf(each).includes(name) ? each.ms : 0)) / rankedFrames(bars);
  }
  const { timedMs, estimatedMs, isUntimed } = sumCells(costs, sharesOf(run, bars));
  return isUntimed || bars.every((bar) => bar.timedFrames === 0) ? null : (timedMs + estimatedMs) / rankedFrames(bars);
}

/** Null if the page has no such item. An estimate needs long steps, to have samples in each. @param {Run} run @param {string} key @param {string | null} name @returns {Track | null} */
export function trackOf(run, key, name) {
  const items = name === null ? [] : [...run.tables[key]?.items ?? [], ...(key === "function" && run.tables[key] ? selectedItems(run, key) : [])];
  const item = items.find((each) => each.name === name);
  if (item === undefined) return null;
  const count = Math.min(Math.max(samplesOf(run, item) / SAMPLES_A_STEP, FEWEST_STEPS), MOST_STEPS);
  const steps = stepBars(run, isEstimate(item) || key === "function" ? run.bars.length / count : 1).map((bars) => ({ ...extentOf(bars), bars, ms: meanIn(run, item, bars) }));
  return { run, key, item, steps, byBar: steps.flatMap(({ bars, ms }) => bars.map(() => ms)) };
}

/** @type {Track | null} */
let lastTrack = null;

/** That of the item in the address. @param {Run} run */
export function viewedTrack(run) {
  const [key, name] = [viewedKey(run), viewed("item")];
  const isKnown = lastTrack?.run === run && lastTrack.key === key && lastTrack.item.name === name;
  return (lastTrack = isKnown ? lastTrack : trackOf(run, key, name));
}
