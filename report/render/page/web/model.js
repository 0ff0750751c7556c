// Unpacks a run's data. The C files beside this folder describe the flat lists.

import { viewed } from "./address.js";
import { CATEGORIES } from "./dom.js";
import { ms, whole } from "./format.js";
import { extentOf } from "./selection.js";

const NODE_FIELDS = 6;

/** @param {RunData} data @returns {Bar[]} */
function barsOf({ chart, cells }) {
  let [frame, cell] = [0, -1];
  return Array.from({ length: Number(chart.count) }, (_, i) => {
    /** @param {string} name */
    const at = (name) => (typeof chart[name] === "number" ? chart[name] : chart[name][i]);
    const parts = CATEGORIES.map((name) => at(name) / 1000);
    frame += at("gap");
    cell += Number(cells[cell + 1] === i);
    return {
      frame, first: frame - at("before"), last: frame + at("after"), cell, parts, gpuMs: parts.reduce((a, b) => a + b),
      frameMs: at("slowest") < 0 ? null : at("slowest") / 1000, meanMs: (at("slowest") - at("faster")) / 1000,
      frames: at("frames"), pacedFrames: at("pacedFrames"), timedFrames: at("timedFrames"), hitches: at("hitches"), bound: at("bound"), counts: at("counts") === 1,
    };
  });
}

/** @param {RunData} data */
function stacksOf({ stacks, texts }) {
  /** @type {StackNode[]} */
  const nodes = [];
  for (let at = 0; stacks !== null && at < stacks.nodes.length; at += NODE_FIELDS) {
    const [text, name, kind, owner, entry] = stacks.nodes.slice(at + 1, at + NODE_FIELDS).map((id) => texts[id]);
    nodes.push({ id: nodes.length, parent: nodes[stacks.nodes[at]] ?? null, text: text ?? "", name: name ?? "", kind: kind ?? "", owner, entry });
  }
  const list = stacks?.samples ?? [];
  let frame = 0;
  return { nodes, samples: Array.from({ length: list.length / 3 }, (_, i) => ({ frame: (frame += list[3 * i]), node: nodes[list[3 * i + 1]], ms: list[3 * i + 2] / 1000 })) };
}

/**
 * The fields that have a value, by name, as text.
 * @param {RunData} run @param {Field[]} fields @param {number[]} values @returns {Facts}
 */
export function factsOf(run, fields, values) {
  const formats = { count: whole, time: (/** @type {number} */ ns) => ms(ns / 1e6), text: (/** @type {number} */ id) => run.texts[id] ?? "" };
  return Object.fromEntries(fields.flatMap((field, i) => (values[i] === field.absent ? [] : [[field.name, formats[field.kind](values[i])]])));
}

/** @param {RunData} data @returns {Run} */
export function unpackRun(data) {
  /** @type {EventKind[]} */
  const known = [];
  /** @param {number} id */
  const unpackKind = (id) => {
    const [category, newPass, atMost, isUntimed, ...values] = data.kinds[id];
    return { category: CATEGORIES[category], newPass: newPass === 1, atMost: atMost === 1, isUntimed: isUntimed === 1, facts: factsOf(data, data.eventFields, values) };
  };
  const bars = barsOf(data);
  const cellSums = data.cells.map(() => ({ gpuMs: 0, count: 0 }));
  for (const { cell, gpuMs, timedFrames } of bars) {
    cellSums[cell].gpuMs += gpuMs * timedFrames;
    cellSums[cell].count++;
  }
  return {
    ...data, ...stacksOf(data), bars, cellSums, all: extentOf(bars), kept: new Map(data.details.map((detail) => [detail.frame, detail])),
    kindOf: (id) => (known[id] ??= unpackKind(id)),
  };
}

/** In nanoseconds from the start of the frame. @param {Run} run @param {Detail} detail @returns {FrameEvent[]} */
export function eventsOf(run, { events }) {
  let end = 0;
  return Array.from({ length: events.length / 3 }, (_, index) => {
    const start = end + events[3 * index];
    end = start + events[3 * index + 1];
    return { index, start, end, ...run.kindOf(events[3 * index + 2]) };
  });
}

/** The bar of that frame, or the nearest one. @param {Run} run @param {number} frame */
export function barIndex({ bars }, frame) {
  return bars.reduce((best, bar, i) => (Math.abs(bar.frame - frame) < Math.abs(bars[best].frame - frame) ? i : best), 0);
}

/** The key of the table of costs. @param {Run} run */
export function viewedKey({ tables, summary }) {
  const key = viewed("table") ?? "";
  return Object.hasOwn(tables, key) ? key : summary.by === "pass" ? "target" : summary.by;
}
