// The row that is chosen: what it is, its cost over time, and its worst frame.

import { go, viewed, watch } from "./address.js";
import { MS_AXIS, lineChart } from "./charts.js";
import { isEstimate, selectedItems, viewedTrack } from "./costs.js";
import { button, colourOf, element, fill, note, region, reveal } from "./dom.js";
import { ms, spanOption, spanText } from "./format.js";
import { frameLink } from "./frames.js";
import { selectionOf } from "./selection.js";
import { sourceOf } from "./source.js";
import { subjectFacts, subjectOf } from "./why.js";

/** @param {Item} item */
export function describeItem(item) {
  const place = item.file === null ? "" : ` (${item.file.split("/").pop()}:${item.line})`;
  const titled = item.title !== item.name && (item.label !== null || !item.name.startsWith("fixed"));
  return `${titled ? `${item.title} · ` : ""}${item.name}${item.function === null ? "" : ` in ${item.function}`}${place}`;
}

/** @param {string} table @param {string} item */
export function openItem(table, item) {
  go({ table, item });
  reveal("item");
}

/** @param {Track} track @param {number | null} meanMs of the selected frames */
function worstLinks({ run, item, steps }, meanMs) {
  const { has, hasFrame } = selectionOf(run);
  const [step] = steps.filter((each) => each.bars.filter(has).length > 0.9 * each.bars.length && (each.ms ?? 0) > (meanMs ?? 0)).sort((a, b) => (b.ms ?? 0) - (a.ms ?? 0));
  if (step !== undefined && step.first === step.last && !isEstimate(item)) return [frameLink(run, step.first, `Worst frame: ${step.first}, ${ms(step.ms ?? 0)} ms`)];
  return [
    typeof item.peakFrame === "number" && hasFrame(item.peakFrame) && frameLink(run, item.peakFrame, `Its slowest timed calls: frame ${item.peakFrame}`),
    step && button(`Costliest in ${spanText(step)}, at ${ms(step.ms ?? 0)} ms`, () => {
      go({ frames: spanOption(step), zoom: null });
      reveal("item");
    }, { class: "link" }),
  ];
}

/** @param {HTMLElement} holder @param {Track} track @param {number | null} meanMs */
function addCostChart(holder, { run, steps }, meanMs) {
  const { first, last } = selectionOf(run);
  const points = steps.flatMap((step) => [step.first, step.last + 0.99].map((frame) => [frame, step.ms, frame >= first && frame < last + 1 ? meanMs : null]));
  lineChart(holder, points.sort((a, b) => Number(a[0]) - Number(b[0])), {
    labels: ["frame", "ms", "mean"], colors: [colourOf("accent"), colourOf("soft")], interactionModel: {}, highlightCircleSize: 0,
    series: { ms: { fillGraph: true }, mean: { strokePattern: [6, 4] } }, axes: { x: { drawGrid: false }, y: MS_AXIS },
  });
}

/** The focus goes back to its row. */
function closeItem() {
  const name = viewed("item");
  go({ item: null });
  const row = [...document.querySelectorAll("#ranking tr")].find((line) => /** @type {HTMLElement} */ (line).dataset.name === name);
  (row ?? document.querySelector("#ranking"))?.querySelector("button")?.focus();
}

/** @param {HTMLElement} parent @param {Run} run */
export function addChosenItem(parent, run) {
  const holder = parent.appendChild(region("item", [], () => []));
  holder.addEventListener("keydown", ({ key }) => key === "Escape" && closeItem());
  watch(["item", "table", "frames"], () => {
    const track = viewedTrack(run);
    if (track === null) return fill(holder, [viewed("item") !== null && note(`This run has no ${viewed("item")} among its costliest.`)]);
    const { item, steps, key } = track;
    const row = selectedItems(run, key).find(({ name }) => name === item.name);
    const meanMs = row?.isUntimed ? null : row?.totalMs ?? row?.meanMs ?? 0;
    const chart = element("div", { class: "chart small" });
    const subject = subjectOf(run, item.name);
    const longest = steps.reduce((most, { first, last }) => Math.max(most, last - first + 1), 1);
    fill(holder, [element("div", { class: "panel" },
      element("div", { class: "heading" }, element("h3", {}, describeItem(item)), ...worstLinks(track, meanMs), button("Close", closeItem)),
      chart, note(longest === 1 ? "Its cost in each frame." : `Its mean cost in steps of up to ${longest} frames.`,
        key === "function" && "That is with the functions that it calls.",
        meanMs !== null && `The dashed line is its mean in the selected frames, ${ms(meanMs)} ms.`,
        steps.some((step) => step.ms === null) && "In the gaps it was not timed."),
      subject && element("div", { class: "subject" }, ...subjectFacts(subject)), sourceOf(run, item.name, describeItem(item)))]);
    addCostChart(chart, track, meanMs);
  });
}
