// Unpacks a run's data. The C files beside this folder describe the flat lists.

import { viewed } from "./address.js";
import { CATEGORIES } from "./dom.js";
import { ms, whole } from "./format.js";

const BAR_FIELDS = 7;

/** @param {number[]} list @returns {Bar[]} */
function barsOf(list) {
  let frame = 0;
  return Array.from({ length: list.length / BAR_FIELDS }, (_, i) => {
    const [gap, frameUs, compute, render, barrier, other, hitch] = list.slice(i * BAR_FIELDS, (i + 1) * BAR_FIELDS);
    const parts = [compute / 1000, render / 1000, barrier / 1000, other / 1000];
    frame += gap;
    return { frame, frameMs: frameUs < 0 ? null : frameUs / 1000, parts, gpuMs: parts.reduce((a, b) => a + b), hitch: hitch === 1 };
  });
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
    const [category, newPass, ...values] = data.kinds[id];
    return { category: CATEGORIES[category], newPass: newPass === 1, facts: factsOf(data, data.eventFields, values) };
  };
  return {
    ...data, bars: barsOf(data.chart), kept: new Map(data.details.map((detail) => [detail.frame, detail])),
    all: data.ranges.reduce((a, b) => (b.last - b.first > a.last - a.first ? b : a)),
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

/** A range in the address, written as for --frames. @param {Run} run @param {string} name @returns {Span | null} */
export function viewedSpan({ all }, name) {
  const [text, from, dash, to] = /^(?:all|(\d+)(-)?(\d*))$/.exec(viewed(name) ?? "") ?? [];
  if (text === undefined) return null;
  const [first, last] = text === "all" ? [0, Infinity] : dash ? [Number(from), to === "" ? Infinity : Number(to)] : [0, Number(from) - 1];
  const span = { first: Math.max(first, all.first), last: Math.min(last, all.last) };
  return span.first > span.last ? null : span;
}

/** Of the ranges for which the page has figures. @param {Run} run @param {Span} span */
export function nearestRange({ ranges }, { first, last }) {
  /** @param {Span} range */
  const distance = (range) => Math.abs(range.first - first) + Math.abs(range.last - last);
  return ranges.reduce((a, b) => (distance(b) < distance(a) ? b : a));
}

/** What the figures and tables are about. @param {Run} run */
export function selectionOf(run) {
  const span = viewedSpan(run, "frames");
  return span === null ? run.main : nearestRange(run, span);
}

/** Whether a frame counts towards the figures. @param {Run} run @returns {(frame: number) => boolean} */
export function selectedFrames(run) {
  const selection = selectionOf(run);
  const played = selection === run.main ? run.summary.phases.filter(({ kind }) => kind === "play") : [];
  const spans = played.length > 0 ? played : [selection];
  return (frame) => spans.some(({ first, last }) => frame >= first && frame <= last);
}

/** @param {Run} run @param {Table} table @returns {Item[]} */
export function itemsOf(run, table) {
  return table.rows.map(([id, ...values]) =>
    /** @type {Item} */ ({ ...run.items[Number(id)], ...Object.fromEntries(values.map((value, i) => [run.columns[i], value])) }));
}

/** The key of the table of costs. @param {Run} run */
export function viewedKey(run) {
  const key = viewed("table") ?? "";
  if (Object.hasOwn(run.main.tables, key)) return key;
  return itemsOf(run, run.main.tables.program).some(({ name }) => name !== "(none)") ? "program" : "call";
}
