// The row that is chosen: what it is, its cost over time, and its worst frame.

import { go, watch } from "./address.js";
import { MS_AXIS, lineChart } from "./charts.js";
import { isEstimate, viewedCosts } from "./costs.js";
import { button, colourOf, element, fill, note, region } from "./dom.js";
import { ms, spanOption, spanText } from "./format.js";
import { frameLink } from "./frames.js";
import { selectedFrames } from "./model.js";
import { sourceOf, subjectFacts, subjectOf } from "./why.js";

/** @param {Item} item */
export function describeItem(item) {
  const place = item.file === null ? "" : ` (${item.file.split("/").pop()}:${item.line})`;
  const titled = item.title !== item.name && (item.label !== null || !item.name.startsWith("fixed"));
  return `${titled ? `${item.title} · ` : ""}${item.name}${item.function === null ? "" : ` in ${item.function}`}${place}`;
}

/** @param {Costs} costs */
function worstLinks({ run, item, timed, exact, steps }) {
  const counts = selectedFrames(run);
  const [frame, cost] = [...timed].filter(([each]) => counts(each)).reduce((a, b) => (b[1] > a[1] ? b : a), [-1, 0]);
  const step = steps.filter(({ first, last }) => counts(first) && counts(last)).sort((a, b) => (b.ms ?? 0) - (a.ms ?? 0))[0];
  return [
    frame >= 0 && frameLink(run, frame, isEstimate(item) ? `Its slowest samples: frame ${frame}` : `Worst ${exact ? "" : "timed "}frame: ${frame}, ${ms(cost)} ms`),
    step?.ms ? button(`Costliest in ${spanText(step)}`, () => go({ frames: spanOption(step), zoom: null }), { class: "link" }) : null,
  ];
}

/** @param {HTMLElement} holder @param {Costs} costs */
function addCostChart(holder, { run, exact, steps, byBar }) {
  const points = exact ? run.bars.map(({ frame }, i) => [frame, byBar[i]]) : steps.flatMap((step) => [[step.first, step.ms], [step.last + 0.99, step.ms]]);
  if (points.length < 2) return holder.remove();
  lineChart(holder, points.sort((a, b) => Number(a[0]) - Number(b[0])), {
    labels: ["frame", "ms"], colors: [colourOf("accent")], fillGraph: true, interactionModel: {}, highlightCircleSize: 0,
    axes: { x: { drawGrid: false }, y: MS_AXIS },
  });
}

/** @param {HTMLElement} parent @param {Run} run */
export function addChosenItem(parent, run) {
  const holder = parent.appendChild(region("item", [], () => []));
  watch(["item", "table", "frames"], () => {
    const costs = viewedCosts(run);
    if (costs === null) return fill(holder, []);
    const { item, exact, steps } = costs;
    const chart = element("div", { class: "chart small" });
    const subject = subjectOf(run, item.name);
    fill(holder, [element("div", { class: "panel" },
      element("div", { class: "heading" }, element("h3", {}, describeItem(item)), ...worstLinks(costs), button("Close", () => go({ item: null }))),
      chart, note(exact ? "Its cost in each frame." : steps.length > 1 && `Its mean cost in each ${steps[1].last - steps[1].first + 1} frames.`,
        steps.some((step) => step.ms === null) && "In the gaps it is not among the costliest."),
      subject && element("div", { class: "subject" }, ...subjectFacts(subject)), sourceOf(run, item.name))]);
    addCostChart(chart, costs);
  });
}
