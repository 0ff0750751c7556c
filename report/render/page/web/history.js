// Trends over many nights.

import { MS_AXIS, lineChart } from "./charts.js";
import { card, colourOf, element, link, note, swatch } from "./dom.js";
import { findingSection } from "./finding.js";
import { ms, signed } from "./format.js";
import { nightsCard } from "./nights.js";
import { sortableTable } from "./table.js";

/** @typedef {{key: "gpu" | "median" | "p99", title: string, colour: string}} Trend */

const FEWEST_TREND_POINTS = 5;

/** @type {Trend[]} */
const TRENDS = [{ key: "gpu", title: "GPU total", colour: "render" }, { key: "median", title: "median frame", colour: "text" }, { key: "p99", title: "p99 frame", colour: "barrier" }];

/** @param {Point} point */
function circumstances(point) {
  const tags = Object.entries(point.tags ?? {}).filter(([key]) => key !== "title").map(([key, value]) => `${key}=${value}`);
  return [point.date, ...tags, point.driver].filter(Boolean).join(" · ");
}

/** @param {Point} point */
function describePoint(point) {
  return [circumstances(point), ...(point.machine ? [point.machine] : []), ...TRENDS.flatMap(({ key, title }) => (point[key] === null ? [] : [`${title} ${ms(point[key])} ms`]))].join(" · ");
}

/** @param {HTMLElement} holder @param {Series} series @param {Trend[]} trends @param {HTMLElement} readout */
function addTrendChart(holder, { points, steps }, trends, readout) {
  const stepsAt = steps.map((step) => points.findIndex((point) => point.night === step.after.night && circumstances(point) === circumstances(step.after)));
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

/** Findings between the same two points are one. @param {TrendFinding[]} findings @param {string} kind */
function joinFindings(findings, kind) {
  /** @param {TrendFinding} finding */
  const keyOf = ({ before, after }) => JSON.stringify([before, after]);
  return [...new Set(findings.map(keyOf))].map((key) => {
    const same = findings.filter((finding) => keyOf(finding) === key);
    return { ...same[0], name: `${kind} in ${same.map((finding) => finding.title).join("; ")}`, sizes: same.map((finding) => signed(finding.change)).join("; ") };
  });
}

/** That night's page; or else the command that compares the two points. @param {TrendFinding} finding @param {Night[]} nights that can be linked to */
function wayToComparison({ before, after }, nights) {
  const night = nights.find(({ started }) => started === after.night);
  const path = night?.page ?? night?.markdown;
  const quoted = [before.file, after.file].map((file) => (/^[\w./=:@%+,-]+$/.test(file) ? file : `'${file.replaceAll("'", "'\\''")}'`));
  return path ? link("comparison", path) : element("code", {}, `glprof html ${quoted.join(" ")}`);
}

/** The slowest frames have a chart of their own, as they would flatten the others. @param {HTMLElement} main @param {Series} series @param {number} index @param {Night[]} nights */
function addSeries(main, series, index, nights) {
  const findings = [...joinFindings(series.steps, "step"), ...joinFindings(series.creeps, "creep"), ...joinFindings(series.warnings, "last night's jump")];
  const [usual, slowest] = [element("div", { class: "chart usual" }), element("div", { class: "chart small" })];
  const readout = element("div", { class: "readout" }, "Drag to zoom; double-click to see all.");
  main.append(card(`${[series.title, series.variant].filter(Boolean).join(", ")} on ${series.gpu}`,
    [...TRENDS.map(({ title, colour }) => swatch(colour, title)), swatch("hitch", "step")], usual, readout, slowest,
    findings.length === 0 ? note(series.points.length < FEWEST_TREND_POINTS ? "Too few points to show a step or creep." : "No step and no creep.") : sortableTable(`findings-${index}`, [
      { title: "finding", value: (each) => each.name },
      { title: "change", value: (each) => each.change, show: (each) => each.sizes },
      { title: "item", value: (each) => each.culprit ?? "" },
      { title: "from", value: (each) => circumstances(each.before) },
      { title: "to", value: (each) => circumstances(each.after) },
      { title: "changed", value: (each) => each.changes.map((change) => change.text).join("; ") },
      { title: "more", value: () => "", show: (each) => wayToComparison(each, nights) },
    ], findings),
    series.brokenRuns.length > 0 && element("p", { class: "warning" }, `Runs that crashed or hung are left out: ${series.brokenRuns.length}.`),
    series.throttledRuns.length > 0 && element("p", { class: "warning" }, `Runs on a throttled machine are left out: ${series.throttledRuns.length}.`)));
  addTrendChart(usual, series, TRENDS.slice(0, 2), readout);
  addTrendChart(slowest, series, TRENDS.slice(2), readout);
}

/** @param {HTMLElement} main @param {Past} past @param {boolean} hasLinks */
export function showHistory(main, { series, nights }, hasLinks) {
  main.append(element("h1", {}, "History"));
  [...new Set(nights.map((night) => night.title))].forEach((title, i) => {
    const own = nights.filter((night) => night.title === title);
    const { finding, verdict } = own[own.length - 1];
    main.append(finding ? card(`${title}, last night: ${verdict}`, [], findingSection(finding)) : "", nightsCard(own, hasLinks, i));
  });
  series.filter(({ points }) => points.length > 0).forEach((each, i) => addSeries(main, each, i, hasLinks ? nights : []));
}
