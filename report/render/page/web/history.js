// Trends over many nights.

import { MS_AXIS, lineChart } from "./charts.js";
import { describeChange } from "./compare.js";
import { card, colourOf, element, note, swatch } from "./dom.js";
import { ms, signed } from "./format.js";
import { sortableTable } from "./table.js";

/** @typedef {{key: "gpu" | "median" | "p99", title: string, colour: string}} Trend */

/** @type {Trend[]} */
const TRENDS = [{ key: "gpu", title: "GPU total", colour: "render" }, { key: "median", title: "median frame", colour: "text" }, { key: "p99", title: "p99 frame", colour: "barrier" }];

/** @param {Point} point */
function circumstances(point) {
  const tags = Object.entries(point.tags ?? {}).map(([key, value]) => `${key}=${value}`);
  return [point.date, ...tags, point.driver].filter(Boolean).join(" · ");
}

/** @param {Point} point */
function describePoint(point) {
  return [circumstances(point), ...TRENDS.flatMap(({ key, title }) => (point[key] === null ? [] : [`${title} ${ms(point[key])} ms`]))].join(" · ");
}

/** @param {HTMLElement} holder @param {Series} series @param {Trend[]} trends @param {HTMLElement} readout */
function addTrendChart(holder, { points, steps }, trends, readout) {
  const stepsAt = steps.map((step) => points.findIndex((point) => circumstances(point) === circumstances(step.after)));
  lineChart(holder, points.map((point, i) => [i, ...trends.map(({ key }) => point[key])]), {
    labels: ["date", ...trends.map(({ title }) => title)], colors: trends.map(({ colour }) => colourOf(colour)), drawPoints: points.length < 60, xRangePad: 10,
    ...(points.length === 1 && { dateWindow: [-1, 1], pointSize: 4 }),
    axes: { x: { drawGrid: false, pixelsPerLabel: 100, axisLabelWidth: 80, axisLabelFormatter: (at) => points[Number(at)]?.date ?? "" }, y: MS_AXIS },
    underlayCallback: (pen, area, chart) => {
      pen.fillStyle = colourOf("hitch");
      for (const at of stepsAt) pen.fillRect(chart.toDomXCoord(at - 0.5) ?? 0, area.y, 1.5, area.h);
    },
    highlightCallback: (_, at) => readout.replaceChildren(describePoint(points[at])),
  });
}

/** The slowest frames have a chart of their own, as they would flatten the others. @param {HTMLElement} main @param {Series} series @param {number} index */
function addSeries(main, series, index) {
  const findings = [...series.steps.map((step) => ({ ...step, kind: "step" })), ...series.creeps.map((creep) => ({ ...creep, kind: "creep" })),
    ...series.warnings.map((jump) => ({ ...jump, kind: "last night's jump" }))];
  const [usual, slowest] = [element("div", { class: "chart usual" }), element("div", { class: "chart small" })];
  const readout = element("div", { class: "readout" }, "Drag to zoom; double-click to see all.");
  main.append(card(`${[series.title, series.variant].filter(Boolean).join(", ")} on ${series.gpu}`,
    [...TRENDS.map(({ title, colour }) => swatch(colour, title)), swatch("hitch", "step")], usual, readout, slowest,
    findings.length === 0 ? note("No step and no creep.") : sortableTable(`findings-${index}`, [
      { title: "finding", value: (each) => `${each.kind} in ${each.title}` },
      { title: "change", value: (each) => each.change, show: (each) => signed(each.change) },
      { title: "from", value: (each) => circumstances(each.before) },
      { title: "to", value: (each) => circumstances(each.after) },
      { title: "changed", value: (each) => each.changes.map(describeChange).join("; ") },
    ], findings),
    series.brokenRuns.length > 0 && element("p", { class: "warning" }, `Runs that crashed or hung are left out: ${series.brokenRuns.length}.`)));
  addTrendChart(usual, series, TRENDS.slice(0, 2), readout);
  addTrendChart(slowest, series, TRENDS.slice(2), readout);
}

/** @param {HTMLElement} main @param {Series[]} all */
export function showHistory(main, all) {
  main.append(element("h1", {}, "History"));
  all.forEach((series, i) => addSeries(main, series, i));
}
