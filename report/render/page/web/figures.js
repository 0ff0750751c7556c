// The frame times, GPU times and verdict of the selected frames.

import { CATEGORIES } from "./dom.js";
import { selectionOf } from "./selection.js";

const BOUNDS = ["CPU-bound", "GPU-bound", "Vsync-bound", "Capped", "Present-bound"];
const HISTOGRAM_BINS = 8;

/** @template T @param {Iterable<T>} list @param {(each: T) => number} value */
export function sumOf(list, value) {
  let sum = 0;
  for (const each of list) sum += value(each);
  return sum;
}

/** @param {Float64Array} sorted @param {number} share */
function quantile(sorted, share) {
  const at = share * (sorted.length - 1);
  return sorted[Math.floor(at)] + (at % 1) * (sorted[Math.ceil(at)] - sorted[Math.floor(at)]);
}

/**
 * Where a bar stands for several frames, only their mean is known.
 * @param {Run} run @param {Bar[]} all @param {(bar: Bar) => number} weight @param {(bar: Bar) => number} value
 */
function timesOf(run, all, weight, value) {
  const bars = all.filter((bar) => weight(bar) > 0);
  const sorted = Float64Array.from(run.stride === 1 ? bars : [], value).sort();
  const [medianMs, p95Ms, p99Ms] = [0.5, 0.95, 0.99].map((share) => (sorted.length > 0 ? quantile(sorted, share) : null));
  return { sorted, meanMs: sumOf(bars, (bar) => weight(bar) * value(bar)) / (sumOf(bars, weight) || 1), medianMs, p95Ms, p99Ms };
}

/** @param {Float64Array} sorted */
function histogramOf(sorted) {
  const [p95, p99] = [quantile(sorted, 0.95), quantile(sorted, 0.99)];
  const step = ((p99 < 2 * p95 ? p99 : p95) - sorted[0]) / (HISTOGRAM_BINS - 1) || 1;
  const bins = Array.from({ length: HISTOGRAM_BINS }, (_, i) => ({ fromMs: sorted[0] + i * step, frames: 0 }));
  for (const value of sorted) bins[Math.min(Math.floor((value - sorted[0]) / step), HISTOGRAM_BINS - 1)].frames++;
  return bins;
}

/** @param {Run} run @param {Bar[]} bars @returns {Figures["frameTime"]} */
function frameTimeOf(run, bars) {
  const { sorted, ...times } = timesOf(run, bars, (bar) => bar.pacedFrames, (bar) => bar.meanMs);
  const worst = sorted.slice(-Math.max(Math.floor(sorted.length / 100), 1));
  if (times.meanMs === 0) return null;
  return {
    ...times, fps: 1000 / times.meanMs, histogram: sorted.length > 0 ? histogramOf(sorted) : [],
    onePercentLowFps: sorted.length > 0 ? 1000 * worst.length / sumOf(worst, Number) : null,
  };
}

/** The commonest verdict, and the share of the bars that have it. @param {Bar[]} bars */
export function boundOf(bars) {
  const counts = BOUNDS.map((_, i) => sumOf(bars, ({ bound }) => Number(bound === i + 1)));
  const most = Math.max(...counts);
  return most === 0 ? null : { name: BOUNDS[counts.indexOf(most)], share: most / sumOf(counts, Number) };
}

/** @param {Run} run @returns {Figures} */
export function figuresOf(run) {
  const { kind, bars } = selectionOf(run);
  if (kind === "play") return run.summary;
  /** @param {(bar: Bar) => number} value */
  const onGpu = (value) => timesOf(run, bars, (bar) => bar.timedFrames, value);
  const gpuTime = { ...onGpu((bar) => bar.gpuMs), atMost: run.summary.gpuTime.atMost };
  const categories = CATEGORIES.map((_, i) => onGpu((bar) => bar.parts[i]));
  return {
    playFrames: sumOf(bars, (bar) => bar.frames), hitchCount: sumOf(bars, (bar) => bar.hitches), frameTime: frameTimeOf(run, bars), gpuTime,
    categories: Object.fromEntries(categories.map((times, i) => [CATEGORIES[i], { ...times, share: times.meanMs / (gpuTime.meanMs || 1) }])),
  };
}
