// The sampled stacks of the selected frames: by function, and by whose code they are in.

import { sumOf } from "./figures.js";
import { selectionOf } from "./selection.js";

const DEVIATIONS = 1.96;

/** @param {Sample} sample */
export function isIdle({ node }) {
  return node.kind === "asleep" || node.kind === "queued";
}

/** @param {Sample[]} samples @param {(sample: Sample) => (string | null)[]} namesOf @param {number} frames @returns {CpuShare[]} */
function sharesBy(samples, namesOf, frames) {
  const all = sumOf(samples, ({ ms }) => ms);
  /** @type {Map<string, {ms: number, squares: number}>} */
  const sums = new Map();
  for (const sample of samples) {
    for (const name of namesOf(sample)) {
      if (name === null) continue;
      const { ms = 0, squares = 0 } = sums.get(name) ?? {};
      sums.set(name, { ms: ms + sample.ms, squares: squares + sample.ms ** 2 });
    }
  }
  return [...sums].map(([name, { ms, squares }]) => {
    const margin = DEVIATIONS * Math.sqrt(squares);
    return { name, meanMs: ms / frames, lowMs: Math.max(ms - margin, 0) / frames, highMs: (ms + margin) / frames, share: ms / all };
  }).sort((a, b) => b.meanMs - a.meanMs);
}

/** @param {Run} run */
function runningSamples(run) {
  const { hasFrame, bars } = selectionOf(run);
  return { samples: run.samples.filter((sample) => hasFrame(sample.frame) && !isIdle(sample)), frames: sumOf(bars, (bar) => bar.frames) || 1 };
}

/** Null without samples. @param {Run} run @returns {Summary["cpu"]} */
export function cpuOf(run) {
  if (selectionOf(run).kind === "play") return run.summary.cpu;
  const { samples, frames } = runningSamples(run);
  return samples.length === 0 ? null
    : { owners: sharesBy(samples, ({ node }) => [node.owner], frames), entryPoints: sharesBy(samples, ({ node }) => [node.entry], frames) };
}

/** A function that calls itself counts once, and a thread is no function. @param {Sample} sample */
export function functionsOf(sample) {
  const names = new Set();
  for (let node = sample.node; node.parent !== null; node = node.parent) names.add(node.name);
  return [...names];
}

/** Of frames that the reader has selected. @param {Run} run @returns {Item[]} */
export function functionsInRange(run) {
  const { samples, frames } = runningSamples(run);
  const own = new Map(sharesBy(samples, ({ node }) => [node.parent && node.name], frames).map((share) => [share.name, share]));
  return sharesBy(samples, functionsOf, frames).map(({ name, meanMs: totalMs }) => ({
    meanMs: 0, lowMs: 0, highMs: 0, share: 0, ...own.get(name), name, title: name, totalMs,
    label: null, function: null, file: null, line: null, category: "other", estimatedShare: 1, callsPerFrame: 0,
  })).sort((a, b) => b.meanMs - a.meanMs);
}
