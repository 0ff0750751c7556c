// Sampled stacks as a flame graph, with callers above.

import { go, viewed } from "./address.js";
import { button, element, fill, note } from "./dom.js";
import { ms, percent } from "./format.js";
import { isIdle } from "./samples.js";

const FLAME_ROW_PIXELS = 19;
const THINNEST = 0.002;

/** Each node's ms with all below it, and its children by weight; the threads are those of -1. @param {Run} run @param {(frame: number) => boolean} counts @param {boolean} sleeps */
function weigh({ nodes, samples }, counts, sleeps) {
  const weights = new Float64Array(nodes.length);
  for (const sample of samples) if (counts(sample.frame) && (sleeps || !isIdle(sample))) weights[sample.node.id] += sample.ms;
  /** @type {Map<number, number[]>} */
  const children = new Map();
  for (let node = weights.length - 1; node >= 0; node--) {
    const parent = nodes[node].parent?.id ?? -1;
    if (weights[node] === 0) continue;
    if (parent >= 0) weights[parent] += weights[node];
    if (!children.has(parent)) children.set(parent, []);
    children.get(parent)?.push(node);
  }
  for (const list of children.values()) list.sort((a, b) => weights[b] - weights[a]);
  return { weights, children };
}

/**
 * Null if those frames have no samples.
 * @param {Run} run @param {(frame: number) => boolean} counts
 * @param {{sleeps: boolean, frames: number, name: string}} how the address holds the widened node under `name`
 */
export function flameGraph(run, counts, { sleeps, frames, name }) {
  const { stacks } = run;
  if (stacks === null) return null;
  const { weights, children } = weigh(run, counts, sleeps);
  const total = (children.get(-1) ?? []).reduce((sum, node) => sum + weights[node], 0);
  if (total === 0) return null;
  const graph = element("div", { class: "flame" });
  const hint = "Width is time, and callers are above. Click to widen a call, and the top row to go back.";
  const readout = element("div", { class: "readout" }, hint);

  /** @param {number} node @param {number} depth @param {number} left @param {number} width */
  const box = (node, depth, left, width) => {
    const { text, name: fullName, kind } = run.nodes[node] ?? { text: "all threads", name: "all threads", kind: "thread" };
    const weight = weights[node] ?? total;
    const title = `${fullName}: ~${ms(weight / frames)} ms${frames > 1 ? " a frame" : ""}, ${percent(weight / total)}`;
    const drawn = button(width > 0.02 && text, () => {
      go({ [name]: node < 0 ? null : node }, { slight: true });
      draw();
    }, { title, "data-kind": kind, style: `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * FLAME_ROW_PIXELS}px` });
    drawn.addEventListener("pointerenter", () => readout.replaceChildren(title));
    return drawn;
  };
  const draw = () => {
    const wanted = Number(viewed(name) ?? -1);
    const root = weights[wanted] > 0 ? wanted : -1;
    const boxes = root < 0 ? [] : [box(-1, 0, 0, 1)];
    const scale = 1 / (weights[root] ?? total);
    let rows = 0;
    /** @param {number} node @param {number} depth @param {number} left */
    const add = (node, depth, left) => {
      const width = scale * (weights[node] ?? total);
      if (width < THINNEST) return;
      boxes.push(box(node, depth, left, width));
      rows = Math.max(rows, depth + 1);
      (children.get(node) ?? []).reduce((at, child) => (add(child, depth + 1, at), at + scale * weights[child]), left);
    };
    add(root, boxes.length, 0);
    graph.style.height = `${rows * FLAME_ROW_PIXELS}px`;
    fill(graph, boxes);
  };
  draw();
  graph.addEventListener("pointerleave", () => readout.replaceChildren(hint));
  return element("div", { class: "stacks" }, element("div", { class: "scroll" }, graph), readout,
    stacks.stride > 1 && note(`To stay small, the graph has one sample in ${stacks.stride}.`));
}
