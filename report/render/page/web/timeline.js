// One frame on a time axis: its thread, and the GPU's events nested by pass and group.

import { element } from "./dom.js";
import { ms, roundMs } from "./format.js";

const LANE_PIXELS = 26;
const NAMED_GAP = 0.1; // of the axis

/** @typedef {{lane: number, name: string, start: number, end: number}} Slice */

/** @param {FrameEvent} event */
export function nameOfEvent({ facts }) {
  const name = facts.label ?? facts.commonName ?? facts.name;
  return facts.calls === undefined ? `${name}` : `${facts.calls} merged calls${facts.commonName === undefined ? " from" : ", mostly"} ${name}`;
}

/** Lane 0 holds the passes, and each further lane one level of groups. @param {FrameEvent[]} events */
function passesOf(events) {
  /** @type {Slice[]} */
  const slices = [];
  /** @type {Slice[]} */
  const open = [];
  for (const event of events) {
    const names = [event.facts.target ?? (event.newPass ? "pass" : open[0]?.name ?? "pass"), ...(event.facts.group?.split("/") ?? [])];
    let shared = 0;
    while (!event.newPass && shared < names.length && open[shared]?.name === names[shared]) shared++;
    open.length = shared;
    for (const name of names.slice(shared)) {
      slices.push({ lane: open.length, name, start: event.start, end: event.end });
      open.push(slices[slices.length - 1]);
    }
    for (const slice of open) slice.end = event.end;
  }
  return slices;
}

/** The thread's parts are sums, so only its stalls and its swap have a place. @param {Run} run @param {Detail} detail @returns {Slice[]} */
function threadOf(run, { ns, swapNs, stalls, thread }) {
  const parts = ["running", "asleep or blocked", "waiting for a core"].flatMap((name, i) => (thread[i] > 0 ? [`${ms(thread[i] / 1e6)} ms ${name}`] : []));
  return [
    { lane: 0, name: `CPU: ${parts.join(", ") || `${ms(ns / 1e6)} ms`}`, start: 0, end: ns },
    ...stalls.map(([name, , start, length]) => ({ lane: 1, name: `${run.texts[name]} ${ms(length / 1e6)} ms`, start, end: start + length })),
    { lane: 1, name: `swap ${ms(swapNs / 1e6)} ms`, start: ns - swapNs, end: ns },
  ].filter(({ start, end }) => end > start);
}

/** @param {FrameEvent[]} events @param {number} from @param {number} to */
function gapsOf(events, from, to) {
  const gaps = [from, ...events.map(({ end }) => end)].map((start, i) => ({ start, end: events[i]?.start ?? to }));
  return gaps.filter(({ start, end }) => end - start > NAMED_GAP * (to - from))
    .map((gap) => ({ ...gap, name: `no GPU work of this frame for ${ms((gap.end - gap.start) / 1e6)} ms` }));
}

/** About eight round times to the width of the window. @param {number} from @param {number} to @param {number} stretch */
function ticksOf(from, to, stretch) {
  const rough = (to - from) / 8 / stretch;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.ceil(to / step) - first }, (_, i) => (first + i) * step);
}

/**
 * @param {Run} run @param {Detail} detail @param {FrameEvent[]} events
 * @param {{gpuOnly: boolean, stretch: number}} look @param {(index: number) => void} choose
 */
export function lanesOf(run, detail, events, { gpuOnly, stretch }, choose) {
  const from = gpuOnly ? events[0]?.start ?? 0 : 0;
  const to = Math.max(gpuOnly ? 0 : detail.ns, events.at(-1)?.end ?? 0, from + 1);
  const thread = gpuOnly ? [] : threadOf(run, detail);
  const passes = passesOf(events);
  const passLane = thread.length > 0 ? 2 : 0;
  const callLane = passes.reduce((most, { lane }) => Math.max(most, passLane + lane + 1), passLane);
  /** @param {number} ns */
  const across = (ns) => `${100 * ns / (to - from)}%`;
  /** @param {{name: string, start: number, end: number}} slice @param {number} lane @param {string} kind */
  const draw = ({ name, start, end }, lane, kind) => {
    const share = stretch * (end - start) / (to - from);
    return element("div", {
      class: `slice ${kind} ${share < 0.003 ? "thin" : ""}`, title: name,
      style: `left: ${across(start - from)}; width: ${across(end - start)}; top: ${(lane + 1) * LANE_PIXELS}px`,
    }, share > 0.03 && name);
  };
  const calls = events.map((event) => {
    const node = draw({ ...event, name: nameOfEvent(event) }, callLane, `call ${event.category}`);
    node.style.background = `var(--${event.category})`;
    node.addEventListener("click", () => choose(event.index));
    return node;
  });
  const lanes = element("div", { class: "lanes", style: `width: ${100 * stretch}%; height: ${(callLane + 2) * LANE_PIXELS + 4}px` },
    ...ticksOf(from, to, stretch).map((ns) => element("div", { class: "tick", style: `left: ${across(ns - from)}` }, stretch > 16 ? `${ns / 1e6} ms` : roundMs(ns / 1e6))),
    ...thread.map((slice) => draw(slice, slice.lane, "cpu")),
    ...(events.length < detail.eventCount ? [] : gapsOf(events, from, to)).map((gap) => draw(gap, callLane, "gap")));
  for (const node of [...passes.map((slice) => draw(slice, passLane + slice.lane, "pass")), ...calls]) lanes.append(node);
  return { lanes, calls };
}
