// The events of one frame, nested by pass and group.

import { CATEGORIES, button, card, element, ms, whole } from "./dom.js";

const EVENT_FIELDS = 12;
const LANE_PIXELS = 26;

/** @param {Run} run @param {Detail} detail */
function eventsOf(run, detail) {
  let now = 0;
  return Array.from({ length: detail.events.length / EVENT_FIELDS }, (_, i) => {
    const [gap, ns, category, calls, vertices, newPass, ...ids] = detail.events.slice(i * EVENT_FIELDS, (i + 1) * EVENT_FIELDS);
    const [name, program, label, group, target, site] = ids.map((id) => run.strings[id]);
    const start = now + gap;
    now = start + ns;
    return { start, end: now, category: CATEGORIES[category], calls, vertices, newPass, name, program, label, group, target, site };
  });
}

/** @typedef {ReturnType<typeof eventsOf>[number]} FrameEvent */

/** @param {FrameEvent} event */
function describeEvent(event) {
  const facts = Object.entries({
    calls: event.calls > 1 ? whole(event.calls) : null, vertices: event.vertices > 0 ? whole(event.vertices) : null,
    label: event.label, program: event.program, group: event.group, target: event.target, site: event.site,
  }).flatMap(([key, value]) => (value === null ? [] : [`${key} ${value}`]));
  return [`${event.name} ${ms((event.end - event.start) / 1e6)} ms`, ...facts].join(" · ");
}

/**
 * Lane 0 holds the passes, and each further lane one level of groups.
 * @param {FrameEvent[]} events
 */
function spansOf(events) {
  /** @type {{lane: number, name: string, start: number, end: number}[]} */
  const spans = [];
  /** @type {typeof spans} */
  const open = [];
  for (const event of events) {
    const names = [event.target ?? (event.newPass ? "pass" : open[0]?.name ?? "pass"), ...(event.group?.split("/") ?? [])];
    let shared = 0;
    while (!event.newPass && shared < names.length && open[shared]?.name === names[shared]) shared++;
    open.length = shared;
    for (const name of names.slice(shared)) {
      spans.push({ lane: open.length, name, start: event.start, end: event.end });
      open.push(spans[spans.length - 1]);
    }
    for (const span of open) span.end = event.end;
  }
  return spans;
}

/** @param {Run} run @param {Detail} detail @param {string} note */
export function timelineCard(run, detail, note) {
  const events = eventsOf(run, detail);
  const spans = spansOf(events);
  const total = events.at(-1)?.end || 1;
  const callLane = spans.reduce((most, span) => Math.max(most, span.lane + 1), 0);
  /** @param {{start: number, end: number}} span @param {number} lane @param {string} kind @param {string} text */
  const slice = ({ start, end }, lane, kind, text) => element("div", {
    class: `slice ${kind} ${(end - start) / total < 0.003 ? "thin" : ""} ${(end - start) / total < 0.03 ? "narrow" : ""}`, title: text,
    style: `left: ${100 * start / total}%; width: ${100 * (end - start) / total}%; top: ${lane * LANE_PIXELS}px`,
  }, text);

  const readout = element("div", { id: "event", class: "readout", "aria-live": "polite" });
  let chosen = 0;
  /** @param {number} index */
  const choose = (index) => {
    calls[chosen].classList.remove("chosen");
    chosen = Math.min(Math.max(index, 0), events.length - 1);
    calls[chosen].classList.add("chosen");
    readout.textContent = describeEvent(events[chosen]);
  };
  const calls = events.map((event, i) => {
    const node = slice(event, callLane, `call ${event.category}`, `${event.calls > 1 ? `${event.calls} calls from ` : ""}${event.label ?? event.name}`);
    node.style.background = `var(--${event.category})`;
    node.addEventListener("pointerenter", () => choose(i));
    return node;
  });
  const lanes = element("div", { class: "lanes", style: `height: ${(callLane + 1) * LANE_PIXELS + 4}px` });
  for (const span of spans) lanes.append(slice(span, span.lane, "", span.name));
  for (const call of calls) lanes.append(call);
  const holder = element("div", { class: "timeline", tabindex: "0", role: "application", "aria-label": "Events. Arrow keys step through them." }, lanes);

  let scale = 1;
  const reveal = () => holder.scrollTo({ left: (calls[chosen]?.offsetLeft ?? 0) - holder.clientWidth / 2 });
  /** @param {number} factor */
  const stretch = (factor) => {
    scale = Math.min(Math.max(scale * factor, 1), 1024);
    lanes.classList.toggle("wide", scale > 1);
    lanes.style.width = `${100 * scale}%`;
    reveal();
  };
  holder.addEventListener("keydown", (event) => {
    if (events.length > 0 && (event.key === "ArrowLeft" || event.key === "ArrowRight")) {
      event.preventDefault();
      choose(chosen + (event.key === "ArrowLeft" ? -1 : 1));
      reveal();
    }
  });
  if (events.length > 0) {
    choose(events.reduce((best, event, i) => (event.end - event.start > events[best].end - events[best].start ? i : best), 0));
  }

  const stalls = detail.stalls.map(([name, ns]) => `${run.strings[name]} ${ms(ns / 1e6)} ms`);
  const notes = [
    note, events.length < detail.eventCount ? `Only its first ${whole(events.length)} events are shown.` : "",
    stalls.length > 0 ? `CPU time in ${stalls.join(", ")}.` : "",
  ];
  const time = detail.frameNs > 0 ? `${ms(detail.frameNs / 1e6)} ms, ` : "";
  return card(`Frame ${detail.frame}: ${time}${whole(detail.eventCount)} events over ${ms(total / 1e6)} ms`,
    [button("Wider", () => stretch(4)), button("Narrower", () => stretch(1 / 4))],
    holder, readout, element("p", { class: "soft" }, notes.join(" ")));
}
