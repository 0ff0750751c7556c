// Paints the frames of a run into a chart whose x is the index of a bar.

import { CATEGORIES, colourOf } from "./dom.js";
import { sumOf } from "./figures.js";
import { barIndex } from "./model.js";
import { markSpans } from "./scenes.js";

const KEPT_STRIP = 4;
const MARKER_SIZE = 8;

/** @param {Bar} bar */
export function heightOf(bar) {
  return Math.max(bar.frameMs ?? 0, bar.gpuMs);
}

/** A few slow frames would flatten all others, so the axis stops short of them. @param {Bar[]} bars */
export function ceilingOf(bars) {
  const heights = Float64Array.from(bars, heightOf).sort();
  return 1.1 * Math.min(heights[heights.length - 1], 2 * heights[Math.floor(heights.length * 0.95)]) || 1;
}

/** The hitches in sight, and where their markers are. @param {Chart} chart @param {Run} run */
function markersOf(chart, { bars }) {
  const [from, to] = chart.xAxisRange();
  return bars.flatMap(({ hitches }, bar) => (hitches > 0 && bar > from && bar < to ? [{ bar, pixel: chart.toDomXCoord(bar) ?? 0 }] : []));
}

/**
 * The bar that a reader means by a point: that of the marker there, or else the tallest of that pixel.
 * Of markers that share a pixel, it is the slowest. @param {Chart} chart @param {Run} run @param {number} x @param {number} y
 */
export function barAtPoint(chart, run, x, y) {
  /** @param {{pixel: number}} marker */
  const distance = ({ pixel }) => Math.round(Math.abs(pixel - x));
  /** @param {number} a @param {number} b */
  const tallerFirst = (a, b) => heightOf(run.bars[b]) - heightOf(run.bars[a]);
  const markers = y > chart.getArea().y + KEPT_STRIP + 2 * MARKER_SIZE ? [] : markersOf(chart, run).filter((marker) => distance(marker) <= MARKER_SIZE / 2 + 1);
  const [first, last] = [barAt(chart, x - 0.5), barAt(chart, x + 0.5)];
  const below = last - first < 2 ? [barAt(chart, x)] : Array.from({ length: last - first + 1 }, (_, i) => first + i);
  return markers.sort((a, b) => distance(a) - distance(b) || tallerFirst(a.bar, b.bar))[0]?.bar ?? below.sort(tallerFirst)[0];
}

/** @param {Chart} chart @param {number} x */
export function barAt(chart, x) {
  const [from, to] = chart.xAxisRange();
  return Math.round(Math.min(Math.max(chart.toDataXCoord(x) ?? 0, from), to - 0.01));
}

/**
 * Where bars are thinner than a pixel, the tallest of each pixel stands for it.
 * @param {CanvasRenderingContext2D} pen @param {Chart} chart @param {Run} run @param {Marks} marks
 */
export function paintBars(pen, chart, run, { chosen, counts, track }) {
  const { bars } = run;
  const [from, to] = chart.xAxisRange();
  const area = chart.getArea();
  const width = Math.max(area.w, 1) / (to - from);
  const step = Math.ceil(1 / width);
  const colours = Object.fromEntries([...CATEGORIES, "frame", "hitch", "text", "soft", "accent"].map((name) => [name, colourOf(name)]));
  /** @param {number} i */
  const x = (i) => Math.round(area.x + (i - 0.5 - from) * width);
  /** @param {number} value */
  const y = (value) => Math.max(chart.toDomYCoord(value) ?? 0, area.y);
  for (let i = Math.max(Math.round(from), 0); i < Math.min(to + 0.5, bars.length); i += step) {
    const group = bars.slice(i, i + step);
    const tallest = group.reduce((a, b) => (heightOf(b) > heightOf(a) ? b : a));
    const cost = track === null ? 0 : sumOf(track.byBar.slice(i, i + step), Number) / group.length;
    const [left, size] = [x(i), x(i + step) - x(i) - (width > 5 ? 1 : 0)];
    /** @param {string} colour @param {number} low @param {number} high */
    const block = (colour, low, high) => {
      pen.fillStyle = colours[colour];
      pen.fillRect(left, y(high), size, y(low) - y(high));
    };
    pen.globalAlpha = counts(tallest) && (track === null || cost > 0) ? 1 : 0.3;
    block("frame", 0, tallest.frameMs ?? 0);
    tallest.parts.reduce((base, value, category) => (block(CATEGORIES[category], base, base + value), base + value), 0);
    block("text", 0, cost);
    pen.globalAlpha = 1;
    if (run.details.length < run.summary.lines && group.some((bar) => run.kept.has(bar.frame))) {
      pen.fillStyle = colours.soft;
      pen.fillRect(left, area.y, size, KEPT_STRIP);
    }
  }
  pen.fillStyle = colours.accent;
  for (const at of markSpans(run).map(({ first }) => x(barIndex(run, first)))) if (at >= area.x) pen.fillRect(at, area.y, 1, area.h);
  pen.fillStyle = colours.hitch;
  for (const { bar, pixel } of markersOf(chart, run)) {
    pen.globalAlpha = counts(bars[bar]) ? 1 : 0.3;
    pen.fill(new Path2D(`M ${pixel - MARKER_SIZE / 2} ${area.y + KEPT_STRIP} h ${MARKER_SIZE} l ${-MARKER_SIZE / 2} ${MARKER_SIZE} z`));
  }
  pen.globalAlpha = 1;
  if (chosen !== null) {
    pen.strokeStyle = colours.text;
    pen.strokeRect(x(chosen) - 1.5, area.y + 0.5, x(chosen + 1) - x(chosen) + 2, area.h);
  }
}
