// The chart of all frames.

import { go, viewed, watch } from "./address.js";
import { barAt, barAtPoint, ceilingOf, heightOf, paintBars } from "./bars.js";
import { MS_AXIS, lineChart } from "./charts.js";
import { viewedTrack } from "./costs.js";
import { CATEGORIES, button, card, element, region, reveal, swatch } from "./dom.js";
import { ms, spanOption, spanText } from "./format.js";
import { barIndex } from "./model.js";
import { filmStrip, markLane } from "./scenes.js";
import { extentOf, selectionOf, viewedSpan } from "./selection.js";

const FEWEST_BARS = 8;
const UNCUT_BARS = 100; // so few are shown to their full height
const SHORTEST_DRAG = 5;

/** @param {Bar} bar */
export function describeBar(bar) {
  const parts = bar.parts.flatMap((value, i) => (value > 0 ? [`${CATEGORIES[i]} ${ms(value)}`] : []));
  const time = bar.frameMs === null ? "" : `${ms(bar.frameMs)} ms · `;
  return `Frame ${bar.frame}${bar.last > bar.first ? `, of ${spanText(bar)}` : ""}: ${time}${bar.last > bar.first ? "their mean " : ""}GPU ${ms(bar.gpuMs)} ms${parts.length > 0 ? ` (${parts.join(", ")})` : ""}${bar.hitches > 0 ? " · hitch" : ""}`;
}

export function barLegend() {
  return [...CATEGORIES.map((name) => swatch(name, name)), swatch("frame", "frame time"), swatch("hitch", "hitch")];
}

/**
 * Appends a chart and its readout. A click or a drag calls `choose` with the first and the last bar.
 * @param {HTMLElement} parent @param {Run} run @param {string} hint @param {() => Marks} marks
 * @param {(first: number, last: number) => void} choose @param {number} top
 */
export function addBarChart(parent, run, hint, marks, choose, top) {
  const { bars } = run;
  const sweep = element("div", { class: "sweep" });
  const holder = element("div", { class: "chart frames", tabindex: "0", role: "application", "aria-label": `Frames. ${hint}` }, sweep);
  const readout = element("div", { class: "readout" }, hint);
  parent.append(holder, readout);
  const chart = lineChart(holder, [[-0.5, 0], [bars.length - 0.5, 0]], {
    labels: ["frame", "ms"], strokeWidth: 0, highlightCircleSize: 0, interactionModel: {}, valueRange: [0, top],
    axes: { x: { drawGrid: false, axisLabelFormatter: (at) => String(bars[Number(at)]?.frame ?? "") }, y: MS_AXIS },
    underlayCallback: (pen, _, self) => paintBars(pen, /** @type {Chart} */ (self), run, marks()),
  });
  /** @param {PointerEvent} event */
  const pixel = (event) => event.clientX - holder.getBoundingClientRect().left;
  /** @param {PointerEvent} event */
  const barUnder = (event) => barAtPoint(chart, run, pixel(event), event.clientY - holder.getBoundingClientRect().top);
  /** @type {number | null} */
  let pressed = null;
  const release = () => {
    pressed = null;
    sweep.style.width = "0";
  };
  holder.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pressed = pixel(event);
    holder.setPointerCapture(event.pointerId);
    holder.focus({ preventScroll: true });
  });
  holder.addEventListener("pointermove", (event) => {
    readout.textContent = describeBar(bars[barUnder(event)]);
    if (pressed !== null) Object.assign(sweep.style, { left: `${Math.min(pressed, pixel(event))}px`, width: `${Math.abs(pixel(event) - pressed)}px` });
  });
  holder.addEventListener("pointerup", (event) => {
    if (pressed === null) return;
    const ends = Math.abs(pixel(event) - pressed) < SHORTEST_DRAG ? [barUnder(event)] : [barAt(chart, pressed), barAt(chart, pixel(event))];
    release();
    choose(Math.min(...ends), Math.max(...ends));
  });
  holder.addEventListener("pointercancel", release);
  holder.addEventListener("pointerleave", () => readout.replaceChildren(hint));
  return { chart, holder };
}

/** The first and the last bar in sight. @param {Run} run @returns {[number, number]} */
function barsInSight(run) {
  const span = viewedSpan(run, "zoom") ?? viewedSpan(run, "frames");
  const ends = span === null ? [0, run.bars.length - 1] : [barIndex(run, span.first), barIndex(run, span.last)];
  return [Math.min(...ends), Math.max(...ends)];
}

/** @param {Run} run */
function chosenBar(run) {
  return /^\d+$/.test(viewed("frame") ?? "") ? barIndex(run, Number(viewed("frame"))) : null;
}

/** @param {Run} run @param {number} first @param {number} last */
export function spanOfBars({ bars }, first, last) {
  return extentOf(bars.slice(first, last + 1));
}

/** The address of a closer or wider look. @param {Run} run @param {number} factor @param {number | null} centre */
function zoomed(run, factor, centre) {
  const [first, last] = barsInSight(run);
  const count = Math.round(Math.min(Math.max((last - first + 1) * factor, FEWEST_BARS), run.bars.length));
  const middle = centre !== null && (factor === 1 || (centre >= first && centre <= last)) ? centre : (first + last) / 2;
  const start = Math.round(Math.min(Math.max(middle - (count - 1) / 2, 0), run.bars.length - count));
  return { zoom: spanOption(spanOfBars(run, start, start + count - 1)) };
}

/** Opens a frame, and moves the chart to it if need be. @param {Run} run @param {number} frame */
function goToFrame(run, frame, slight = false) {
  const [bar, [first, last]] = [barIndex(run, frame), barsInSight(run)];
  go({ frame, call: null, "frame-stack": null, ...(bar < first || bar > last ? zoomed(run, 1, bar) : {}) }, { slight });
}

/** The same from the chart, which keeps the focus, and stays in view above the frame's first lines. @param {Run} run @param {number} frame */
function pickFrame(run, frame) {
  goToFrame(run, frame);
  document.querySelector("#frame .heading")?.scrollIntoView({ block: "nearest" });
}

/** The same from a link, which also scrolls there. @param {Run} run @param {number} frame @param {string} text */
export function frameLink(run, frame, text = String(frame)) {
  return button(text, () => {
    goToFrame(run, frame);
    reveal("frame");
  }, { class: "link" });
}

/** @param {Span} span */
function selectSpan(span) {
  go({ frames: spanOption(span), zoom: null });
}

/** @param {Run} run @returns {Record<string, () => void>} */
function chartKeys(run) {
  /** @param {number} by */
  const step = (by) => {
    const chosen = chosenBar(run);
    const bar = chosen === null && Math.abs(by) === 1 ? barsInSight(run)[0] : (chosen ?? 0) + by;
    goToFrame(run, run.bars[Math.min(Math.max(bar, 0), run.bars.length - 1)].frame, true);
  };
  /** @param {1 | -1} direction */
  const hitch = (direction) => {
    const from = chosenBar(run) ?? (direction > 0 ? -1 : Infinity);
    const found = run.bars.filter(({ hitches }, i) => hitches > 0 && direction * (i - from) > 0).at(direction > 0 ? 0 : -1);
    if (found !== undefined) goToFrame(run, found.frame, true);
  };
  /** @param {number} factor */
  const zoom = (factor) => go(zoomed(run, factor, chosenBar(run)), { slight: true });
  return {
    ArrowLeft: () => step(-1), ArrowRight: () => step(1), Home: () => step(-Infinity), End: () => step(Infinity),
    n: () => hitch(1), p: () => hitch(-1), Enter: () => selectSpan(spanOfBars(run, ...barsInSight(run))),
    "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), 0: () => go({ frames: null, zoom: null }),
  };
}

/** @param {HTMLElement} parent @param {Run} run */
export function addFrameChart(parent, run) {
  const keys = chartKeys(run);
  const shown = element("span", { class: "soft shown" });
  const section = card("Frames", [
    ...barLegend(), run.details.length < run.summary.lines && swatch("soft", "has its calls"),
    region("marked", ["item", "table"], () => [viewedTrack(run) && swatch("text", "the chosen row")]), shown,
    button("Zoom in", keys["+"]), button("Zoom out", keys["-"]), button("Reset", keys[0]),
  ]);
  parent.append(section);
  const { chart, holder } = addBarChart(section, run, "Drag to select frames; click one to open it. Keys: ← → for frames, n and p for hitches, + − 0 to zoom, Enter to select what is in sight.",
    () => ({ chosen: chosenBar(run), counts: selectionOf(run).has, track: viewedTrack(run) }),
    (first, last) => (first === last ? pickFrame(run, run.bars[first].frame) : selectSpan(spanOfBars(run, first, last))), 1);
  holder.after(region("scenes", ["frames", "zoom"], () => [
    markLane(run, ...barsInSight(run), selectSpan), filmStrip(run, ...barsInSight(run), (frame) => pickFrame(run, frame))]));
  watch(["frames", "zoom", "frame", "item", "table"], () => {
    const [first, last] = barsInSight(run);
    const bars = run.bars.slice(first, last + 1);
    const counted = bars.filter(selectionOf(run).has);
    const scaled = counted.length > 0 ? counted : bars;
    const top = bars.length <= UNCUT_BARS ? 1.1 * Math.max(...scaled.map(heightOf)) || 1 : ceilingOf(scaled);
    shown.textContent = spanText(spanOfBars(run, first, last));
    chart.updateOptions({ dateWindow: [first - 0.5, last + 0.5], valueRange: [0, top] });
  });
  holder.addEventListener("keydown", (event) => {
    if (Object.hasOwn(keys, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      keys[event.key]();
    }
  });
}
