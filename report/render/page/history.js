// Trends over many nights.

import { signed } from "./compare.js";
import { card, colourOf, element, lineChart, ms, swatch } from "./dom.js";
import { sortableTable } from "./tables.js";

/** @param {Point} point */
function circumstances(point) {
  const tags = Object.entries(point.tags ?? {}).map(([key, value]) => `${key}=${value}`);
  return [point.date, ...tags, point.driver].filter(Boolean).join(" · ");
}

/** @param {HTMLElement} main @param {Series} series */
function addSeries(main, series) {
  const { points } = series;
  const findings = [...series.steps.map((step) => ({ ...step, kind: "step" })), ...series.creeps.map((creep) => ({ ...creep, kind: "creep" }))];
  const holder = element("div", { class: "chart" });
  const readout = element("div", { class: "readout" }, "Drag to zoom; double-click to see all.");
  const colours = ["render", "text", "barrier"];
  const names = ["GPU total", "median frame", "p99 frame"];
  main.append(card(`${series.title} on ${series.gpu}`, [...names.map((name, i) => swatch(colours[i], name)), swatch("hitch", "step")], holder, readout,
    findings.length === 0 ? element("p", { class: "soft" }, "No step and no creep.") : sortableTable([
      { title: "finding", value: (each) => `${each.kind} in ${each.title}` },
      { title: "change", value: (each) => each.change, show: (each) => signed(each.change) },
      { title: "from", value: (each) => circumstances(each.before) },
      { title: "to", value: (each) => circumstances(each.after) },
    ], findings)));
  const stepsAt = series.steps.map((step) => points.findIndex((point) => circumstances(point) === circumstances(step.after)));
  lineChart(holder, points.map((point, i) => [i, point.gpu, point.median, point.p99]), {
    labels: ["date", ...names], colors: colours.map(colourOf), drawPoints: points.length < 60, xRangePad: 10,
    axes: {
      x: { drawGrid: false, pixelsPerLabel: 100, axisLabelWidth: 80, axisLabelFormatter: (at) => points[Number(at)]?.date ?? "" },
      y: { axisLabelWidth: 56, axisLabelFormatter: (value) => `${Number(Number(value).toPrecision(3))} ms` },
    },
    underlayCallback: (pen, area, chart) => {
      pen.fillStyle = colourOf("hitch");
      for (const at of stepsAt) pen.fillRect(chart.toDomXCoord(at - 0.5) ?? 0, area.y, 1.5, area.h);
    },
    highlightCallback: (_, at) => readout.replaceChildren(`${circumstances(points[at])} · GPU ${ms(points[at].gpu ?? 0)} ms`),
  });
}

/** @param {HTMLElement} main @param {Series[]} all */
export function showHistory(main, all) {
  main.append(element("h1", {}, "History"));
  for (const series of all) addSeries(main, series);
}
