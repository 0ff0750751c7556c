// Paints the frames of a run into a chart whose x is the index of a bar.

import { CATEGORIES, colourOf } from "./dom.js";

const KEPT_STRIP = 4;

/** @param {Bar} bar */
export function heightOf(bar) {
  return Math.max(bar.frameMs ?? 0, bar.gpuMs);
}

/** A few slow frames would flatten all others, so the axis stops short of them. @param {Bar[]} bars */
export function ceilingOf(bars) {
  const heights = Float64Array.from(bars, heightOf).sort();
  return 1.1 * Math.min(heights[heights.length - 1], 2 * heights[Math.floor(heights.length * 0.95)]) || 1;
}

/**
 * Where bars are thinner than a pixel, the tallest of each pixel stands for it.
 * @param {CanvasRenderingContext2D} pen @param {Chart} chart @param {Run} run @param {Marks} marks
 */
export function paintBars(pen, chart, run, { chosen, counts, costs }) {
  const { bars } = run;
  const [from, to] = chart.xAxisRange();
  const area = chart.getArea();
  const width = Math.max(area.w, 1) / (to - from);
  const step = Math.ceil(1 / width);
  const colours = Object.fromEntries([...CATEGORIES, "frame", "hitch", "text", "soft"].map((name) => [name, colourOf(name)]));
  /** @param {number} i */
  const x = (i) => Math.round(area.x + (i - 0.5 - from) * width);
  /** @param {number} value */
  const y = (value) => Math.max(chart.toDomYCoord(value) ?? 0, area.y);
  for (let i = Math.max(Math.round(from), 0); i < Math.min(to + 0.5, bars.length); i += step) {
    const group = bars.slice(i, i + step);
    const tallest = group.reduce((a, b) => (heightOf(b) > heightOf(a) ? b : a));
    const cost = costs === null ? 0 : Math.max(...costs.byBar.slice(i, i + step).map(Number));
    const [left, size] = [x(i), x(i + step) - x(i) - (width > 5 ? 1 : 0)];
    /** @param {string} colour @param {number} low @param {number} high */
    const block = (colour, low, high) => {
      pen.fillStyle = colours[colour];
      pen.fillRect(left, y(high), size, y(low) - y(high));
    };
    pen.globalAlpha = counts(tallest.frame) && (costs === null || cost > 0) ? 1 : 0.3;
    block("frame", 0, tallest.frameMs ?? 0);
    tallest.parts.reduce((base, value, category) => (block(CATEGORIES[category], base, base + value), base + value), 0);
    block("text", 0, cost);
    if (group.some((bar) => bar.hitch)) {
      pen.fillStyle = colours.hitch;
      pen.fill(new Path2D(`M ${left + size / 2 - 4} ${area.y + KEPT_STRIP} h 8 l -4 8 z`));
    }
    pen.globalAlpha = 1;
    if (run.details.length < run.summary.lines && group.some((bar) => run.kept.has(bar.frame))) {
      pen.fillStyle = colours.soft;
      pen.fillRect(left, area.y, size, KEPT_STRIP);
    }
  }
  if (chosen !== null) {
    pen.strokeStyle = colours.text;
    pen.strokeRect(x(chosen) - 1.5, area.y + 0.5, x(chosen + 1) - x(chosen) + 2, area.h);
  }
}
