// Charts that follow the size of their holder.

import { colourOf } from "./dom.js";
import { roundMs } from "./format.js";

const NARROWEST_CHART = 120;

/** @type {Map<Element, Chart>} */
const liveCharts = new Map();

const chartSizes = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (contentRect.width >= NARROWEST_CHART) liveCharts.get(target)?.resize(Math.floor(contentRect.width), contentRect.height);
  }
});

export const MS_AXIS = { axisLabelWidth: 60, axisLabelFormatter: roundMs };

/**
 * `holder` must be in the document.
 * @param {HTMLElement} holder @param {(number | null)[][]} rows @param {import("dygraphs").dygraphs.Options} options
 */
export function lineChart(holder, rows, options) {
  for (const [other] of liveCharts) if (!other.isConnected) destroyChart(other);
  const line = colourOf("line");
  const chart = new Dygraph(holder.appendChild(document.createElement("div")), rows, {
    width: Math.max(holder.clientWidth, NARROWEST_CHART), height: holder.clientHeight,
    legend: "never", gridLineColor: line, axisLineColor: line, includeZero: true, strokeWidth: 1.5, ...options,
  });
  liveCharts.set(holder, chart);
  chartSizes.observe(holder);
  return chart;
}

/** @param {Element} holder */
function destroyChart(holder) {
  chartSizes.unobserve(holder);
  liveCharts.get(holder)?.destroy();
  liveCharts.delete(holder);
}
