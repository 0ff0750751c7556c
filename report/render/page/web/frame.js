// The frame that is open.

import { go, viewed, watch } from "./address.js";
import { button, card, element, fill, note, region, shareBar, swatch } from "./dom.js";
import { flameGraph } from "./flame.js";
import { counted, ms, whole } from "./format.js";
import { describeBar, frameLink } from "./frames.js";
import { barIndex, eventsOf, factsOf } from "./model.js";
import { nearestPicture } from "./scenes.js";
import { clickThrough, sortableTable } from "./table.js";
import { lanesOf, nameOfEvent } from "./timeline.js";

const LISTED_EVENTS = 200;
const WIDEST = 256;

/** @param {FrameEvent} event */
const msOf = ({ start, end }) => (end - start) / 1e6;

/** @param {FrameEvent} event */
const describeTime = (event) => (event.isUntimed ? "not timed" : `${event.atMost ? "at most " : ""}${ms(msOf(event))}`);

/** @param {FrameEvent[]} events */
function mergingNote(events) {
  const merged = events.filter(({ facts }) => facts.calls !== undefined);
  const calls = merged.reduce((sum, { facts }) => sum + Number(facts.calls?.replaceAll(",", "")), 0);
  return merged.length > 0 && element("p", { id: "merged" },
    `To keep its cost low, glprof merged ${whole(calls)} of this frame's calls into ${counted(merged.length, "event")}, and timed each event as a whole. `,
    "Only what its calls have in common is known of one. To time every call, record with --detail call.");
}

/** @param {Run} run @param {number} frame */
function pictureNear(run, frame) {
  const picture = nearestPicture(run, frame);
  return picture && element("figure", { class: "near" }, element("img", { src: picture.url, alt: `Frame ${picture.frame}` }),
    element("figcaption", { class: "soft" }, picture.frame === frame ? "This frame" : `Frame ${picture.frame}, the nearest with a picture`));
}

/** @param {Facts} facts */
function listFacts(facts) {
  return Object.entries(facts).map(([name, value]) => `${name} ${value}`).join(" · ");
}

/** @param {FrameEvent[]} byCost */
function eventTable(byCost) {
  const total = byCost.reduce((sum, event) => sum + msOf(event), 0) || 1;
  /** @param {string} key @returns {Column<FrameEvent> | false} */
  const fact = (key) => byCost.some(({ facts }) => key in facts) && { title: key, value: ({ facts }) => facts[key] ?? "" };
  const table = sortableTable("events", [
    { title: "event", value: nameOfEvent, show: (event) => button(swatch(event.category, nameOfEvent(event)), () => go({ call: event.index }, { slight: true }), { class: "plain" }) },
    fact("program"), fact("target"), { title: "order", value: (event) => event.index + 1 },
    { title: "ms", value: msOf, show: describeTime },
    { title: "share", value: msOf, show: (event) => (event.isUntimed ? "" : shareBar(msOf(event) / total, event.category)) },
  ], byCost.slice(0, LISTED_EVENTS), clickThrough);
  table.classList.add("short");
  return table;
}

/** Returns its parts, and a function that marks the call in the address. @param {Run} run @param {Detail} detail */
function eventParts(run, detail) {
  const events = eventsOf(run, detail);
  const byCost = [...events].sort((a, b) => msOf(b) - msOf(a));
  const stretch = Math.min(Math.max(Number(viewed("stretch")) || 1, 1), WIDEST);
  const gpuOnly = viewed("axis") === "gpu" || detail.ns === 0;
  const { lanes, calls } = lanesOf(run, detail, events, { gpuOnly, stretch }, (call) => go({ call }, { slight: true }));
  const holder = element("div", { class: "timeline", tabindex: "0", role: "application", "aria-label": "Events. Arrow keys step through them." }, lanes);
  const readout = element("div", { id: "event", class: "readout", "aria-live": "polite" });
  const chosen = () => events[Number(viewed("call") ?? NaN)] ?? byCost[0];
  const mark = () => {
    if (events.length === 0) return;
    const { name, calls: count, commonName, mixed, ...facts } = chosen().facts;
    const about = count === undefined ? [] : [`The first is ${name}`, commonName && `most are ${commonName}`, mixed && `they differ in ${mixed.split(/\W+/).join(", ")}`];
    calls.forEach((call, i) => call.classList.toggle("chosen", i === chosen().index));
    readout.textContent = [`${count === undefined ? name : `${count} merged calls:`} ${describeTime(chosen())}${chosen().isUntimed ? "" : " ms"}`, about.filter(Boolean).join("; "), listFacts(facts)].filter(Boolean).join(" · ");
    holder.scrollTo({ left: calls[chosen().index].offsetLeft - holder.clientWidth / 2 });
  };
  holder.addEventListener("keydown", (event) => {
    if (events.length > 0 && (event.key === "ArrowLeft" || event.key === "ArrowRight")) {
      event.preventDefault();
      go({ call: (events[chosen().index + (event.key === "ArrowLeft" ? -1 : 1)] ?? chosen()).index }, { slight: true });
    }
  });
  const stalls = detail.stalls.map(([name, ns]) => `${run.texts[name]} ${ms(ns / 1e6)} ms`);
  const tools = [
    button("Wider", () => go({ stretch: Math.min(4 * stretch, WIDEST) }, { slight: true })),
    button("Narrower", () => go({ stretch: stretch > 4 ? stretch / 4 : null }, { slight: true })),
    detail.ns > 0 && button("GPU only", () => go({ axis: gpuOnly ? null : "gpu" }, { slight: true }), { "aria-pressed": String(gpuOnly) }),
  ];
  const content = [mergingNote(events), holder, readout, events.length > 0 && eventTable(byCost), note(
    events.length < detail.eventCount && `The page has only its first ${whole(events.length)} events.`,
    events.some(({ atMost }) => atMost) && "A time that is at most so long may hold time in which the GPU waited for the program.",
    events.length > LISTED_EVENTS && `The list has the costliest ${LISTED_EVENTS}.`,
    stalls.length > 0 && `CPU time in ${stalls.join(", ")}.`, listFacts(factsOf(run, run.frameFields, detail.fields)))];
  return { tools, content, mark };
}

/** @param {Run} run @param {number} frame @param {Bar | undefined} bar */
function missingFrame(run, frame, bar) {
  const nearest = run.details.map((detail) => detail.frame).reduce((a, b) => (Math.abs(b - frame) < Math.abs(a - frame) ? b : a), Infinity);
  const mayExist = bar !== undefined || (run.stride > 1 && frame >= run.all.first && frame <= run.all.last);
  return [bar && element("p", {}, describeBar(bar)), note(
    mayExist ? `To stay small, the page leaves out this frame's calls; glprof html --frames ${frame}-${frame + 99} has room for them.` : "This run has no such frame.",
    nearest < Infinity && frameLink(run, nearest, `Frame ${nearest} is the nearest with its calls`))];
}

function closeFrame() {
  go({ frame: null, call: null });
  /** @type {HTMLElement | null} */ (document.querySelector(".frames"))?.focus();
}

/** @param {HTMLElement} parent @param {Run} run */
export function addOpenFrame(parent, run) {
  const holder = parent.appendChild(region("frame", [], () => []));
  holder.addEventListener("keydown", ({ key }) => key === "Escape" && closeFrame());
  let markCall = () => {};
  watch(["frame", "stretch", "axis"], () => {
    const text = viewed("frame") ?? (run.bars.length === 1 ? String(run.bars[0].frame) : "");
    if (!/^\d+$/.test(text)) return fill(holder, []);
    const frame = Number(text);
    const bar = [run.bars[barIndex(run, frame)]].find((each) => each.frame === frame);
    const [detail, hitch] = [run.kept.get(frame), run.hitches[frame]];
    const parts = detail && eventParts(run, detail);
    const frameMs = bar?.frameMs ?? (detail?.ns ?? 0) / 1e6;
    const facts = [frameMs > 0 && `${ms(frameMs)} ms`, detail && counted(detail.eventCount, "event")].filter(Boolean);
    fill(holder, [card(`Frame ${frame}${facts.length > 0 ? ": " : ""}${facts.join(", ")}`,
      [...(parts?.tools ?? []), run.bars.length > 1 && button("Close", closeFrame)],
      hitch && element("p", { id: "cause", class: "verdict" }, element("b", { class: "warning" }, "A hitch"), `, where ${ms(hitch.usualMs)} ms is usual: ${hitch.explanation}.`),
      ...(parts?.content ?? missingFrame(run, frame, bar)), pictureNear(run, frame), flameGraph(run, (each) => each === frame, { sleeps: true, frames: 1, name: "frame-stack" }))]);
    markCall = parts?.mark ?? (() => {});
    markCall();
  });
  watch(["call"], () => markCall());
}
