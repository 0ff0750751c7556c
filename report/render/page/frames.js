// The chart of all frames.

import { CATEGORIES, button, card, colourOf, element, lineChart, ms, swatch, whole } from "./dom.js";

const BAR_FIELDS = 8;
const FEWEST_BARS = 8;

/** @typedef {{row: number, frame: number, frameMs: number | null, parts: number[], gpuMs: number, hitch: boolean}} Bar */

/** @param {Run} run @returns {Bar[]} */
export function barsOf(run) {
  return Array.from({ length: run.chart.length / BAR_FIELDS }, (_, i) => {
    const [offset, gap, frameUs, ...rest] = run.chart.slice(i * BAR_FIELDS, (i + 1) * BAR_FIELDS);
    const parts = rest.slice(0, CATEGORIES.length).map((us) => Math.max(us, 0) / 1000);
    const row = i * run.stride + offset;
    const gpuMs = parts.reduce((a, b) => a + b);
    return { row, frame: row + gap, frameMs: frameUs < 0 ? null : frameUs / 1000, parts, gpuMs, hitch: rest[4] === 1 };
  });
}

/** @param {Bar} bar */
function describeBar(bar) {
  const parts = bar.parts.flatMap((value, i) => (value > 0 ? [`${CATEGORIES[i]} ${ms(value)}`] : []));
  const time = bar.frameMs === null ? "" : `${ms(bar.frameMs)} ms · `;
  return `Frame ${bar.frame}: ${time}GPU ${ms(bar.gpuMs)} ms (${parts.join(", ")})${bar.hitch ? " · hitch" : ""}`;
}

/**
 * Draws the stacks. Where bars are thinner than a pixel, the tallest of each pixel stands for it.
 * @param {CanvasRenderingContext2D} pen @param {InstanceType<typeof Dygraph>} chart
 * @param {Bar[]} bars @param {number} chosen
 */
function drawBars(pen, chart, bars, chosen) {
  const [from, to] = chart.xAxisRange();
  const area = chart.getArea();
  const width = area.w / (to - from);
  const step = Math.ceil(1 / width);
  const [colours, hitchColour] = [CATEGORIES.map(colourOf), colourOf("hitch")];
  /** @param {number} i */
  const x = (i) => area.x + (i - from) * width;
  /** @param {number} value */
  const y = (value) => Math.max(chart.toDomYCoord(value) ?? 0, area.y);
  pen.fillStyle = colourOf("band");
  pen.fillRect(x(chosen) - Math.max(width, 4) / 2, area.y, Math.max(width, 4), area.h);
  for (let i = Math.max(Math.floor(from), 0); i <= Math.min(to + 1, bars.length - 1); i += step) {
    const group = bars.slice(i, i + step);
    const left = Math.round(x(i - 0.5));
    const size = Math.round(x(i + step - 0.5)) - left - (width > 5 ? 1 : 0);
    let base = 0;
    group.reduce((a, b) => (b.gpuMs > a.gpuMs ? b : a)).parts.forEach((value, category) => {
      pen.fillStyle = colours[category];
      pen.fillRect(left, y(base + value), size, y(base) - y(base + value));
      base += value;
    });
    if (group.some((bar) => bar.hitch)) {
      pen.fillStyle = hitchColour;
      pen.fill(new Path2D(`M ${left + size / 2 - 4} ${area.y} h 8 l -4 8 z`));
    }
  }
}

/**
 * Appends the card to `parent`. Returns a function that marks a row as chosen.
 * @param {HTMLElement} parent @param {Run} run @param {Bar[]} bars @param {(bar: Bar) => void} pick
 */
export function addFrameChart(parent, run, bars, pick) {
  const holder = element("div", {
    class: "chart frames", tabindex: "0", role: "application",
    "aria-label": "Frames. Arrow keys pick a frame, plus and minus zoom, 0 shows all.",
  });
  const hint = "Drag to zoom, shift-drag to pan, click for a frame's events. Keys: ← → + − 0.";
  const readout = element("div", { class: "readout" }, hint);
  const shown = element("span", { class: "soft shown" });
  /** @type {[number, number]} */
  const everything = [-0.5, bars.length - 0.5];
  let chosen = -10;

  /** @param {number} factor @param {number} [centre] */
  const zoom = (factor, centre) => {
    const [from, to] = chart.xAxisRange();
    const span = Math.min(Math.max((to - from) * factor, FEWEST_BARS), bars.length);
    const middle = centre ?? (chosen >= from && chosen <= to ? chosen : (from + to) / 2);
    const start = Math.min(Math.max(middle - span / 2, -0.5), bars.length - 0.5 - span);
    chart.updateOptions({ dateWindow: [start, start + span] });
  };
  parent.append(card("Frames", [
    ...CATEGORIES.map((name) => swatch(name, name)), swatch("text", "CPU frame time"), swatch("hitch", "hitch"), shown,
    button("Zoom in", () => zoom(0.5)), button("Zoom out", () => zoom(2)), button("All", () => zoom(Infinity)),
  ], holder, readout));

  /** @param {number} at */
  const barAt = (at) => bars[Math.min(Math.max(Math.round(at), 0), bars.length - 1)];
  // A few slow frames would flatten all others, so the axis stops short of them until zoomed in.
  const heights = bars.map((bar) => Math.max(bar.frameMs ?? 0, bar.gpuMs)).sort((a, b) => a - b);
  const ceiling = 1.1 * Math.min(heights[heights.length - 1], 2 * heights[Math.floor(heights.length * 0.95)]);
  const chart = lineChart(holder, bars.map((bar, i) => [i, bar.frameMs, bar.gpuMs]), {
    labels: ["frame", "CPU", "GPU"], colors: [colourOf("text"), "transparent"], strokeWidth: 1,
    highlightCircleSize: 0, connectSeparatedPoints: true, dateWindow: everything, panEdgeFraction: 0.0001,
    valueRange: [0, ceiling || 1],
    axes: {
      x: { drawGrid: false, axisLabelFormatter: (at) => (Number.isInteger(at) ? String(barAt(Number(at)).frame) : "") },
      y: { axisLabelWidth: 56, axisLabelFormatter: (value) => `${Number(Number(value).toPrecision(3))} ms` },
    },
    underlayCallback: (pen, _, self) => drawBars(pen, /** @type {InstanceType<typeof Dygraph>} */ (self), bars, chosen),
    drawCallback: (self) => {
      const [from, to] = self.xAxisRange();
      shown.textContent = `${whole(barAt(from + 0.25).frame)}–${whole(barAt(to - 0.25).frame)}`;
      const top = to - from >= bars.length - 1 || to - from > 300 ? ceiling || 1 : null;
      if (self.getOption("valueRange")?.[1] !== top) {
        queueMicrotask(() => chart.updateOptions({ valueRange: [0, top] }));
      }
    },
    highlightCallback: (_, at) => readout.replaceChildren(describeBar(barAt(at))),
    unhighlightCallback: () => readout.replaceChildren(hint),
    clickCallback: (_, at) => pick(barAt(at)),
  });

  holder.addEventListener("keydown", (event) => {
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => pick(barAt(chosen - 1)), ArrowRight: () => pick(barAt(chosen + 1)),
      Home: () => pick(barAt(0)), End: () => pick(barAt(Infinity)),
      "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), 0: () => zoom(Infinity),
    };
    if (event.key in actions && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      actions[event.key]();
    }
  });
  return (/** @type {number} */ row) => {
    chosen = Math.floor(row / run.stride);
    const [from, to] = chart.xAxisRange();
    zoom(1, chosen < from || chosen > to ? chosen : (from + to) / 2);
  };
}
