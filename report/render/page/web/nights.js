// The nights of a store: the last one of each title, or all of one title.

import { card, element, link, note } from "./dom.js";
import { findingSection } from "./finding.js";
import { counted, signed } from "./format.js";
import { sortableTable } from "./table.js";

/** @param {Night} night */
function moodOf({ status, verdict }) {
  return status === 1 ? "failed" : status !== 0 ? "unsure" : verdict === "improvement" ? "better" : "passed";
}

/** @param {Night} night */
function timeOfNight({ started }) {
  return started.slice(0, 19).replace("T", " ");
}

/** @param {Night} night */
function verdictOfNight(night) {
  const remarks = [night.throttled && "throttled", night.accepted ? "accepted" : night.becameBaseline && "baseline"];
  return element("span", {}, element("b", { class: `mood ${moodOf(night)}` }, night.verdict), ...remarks.map((remark) => remark && ` ${remark}`));
}

/** @param {Night} night */
function reasonsOf({ culprit, cause, changes }) {
  return [changes?.length && `Changed: ${changes.join("; ")}`, culprit && `Culprit: ${culprit}`, cause].filter(Boolean).join(". ");
}

/** @param {Night} night */
function describeChange({ change, low, high, figure }) {
  return element("span", {}, signed(change ?? null), note(figure), typeof low === "number" && note(`${signed(low)} to ${signed(high ?? null)}`));
}

/** @param {string} id @param {Night[]} nights @param {Column<Night>[]} first @param {boolean} hasLinks */
function nightTable(id, nights, first, hasLinks) {
  /** @param {Night} night */
  const links = (night) => element("span", { class: "links" },
    night.page && link("comparison", night.page), night.markdown && link("Markdown", night.markdown), night.history && link("history", night.history));
  const table = sortableTable(id, [
    ...first,
    { title: "verdict", value: (night) => night.verdict, show: verdictOfNight },
    { title: "change", value: (night) => night.change ?? -Infinity, show: describeChange },
    { title: "why", value: reasonsOf },
    hasLinks && { title: "pages", value: () => "", show: links },
  ], nights);
  table.classList.add("tall");
  return table;
}

/** @param {Night[]} nights @param {string} noun */
function tallyOf(nights, noun) {
  const [failed, unsure] = ["failed", "unsure"].map((mood) => nights.filter((night) => moodOf(night) === mood).length);
  const parts = [failed > 0 && `${failed} failed`, unsure > 0 && `${unsure} without an answer`].filter(Boolean);
  return `${counted(nights.length, noun)}: ${parts.join(", ") || "none failed"}`;
}

/** @param {HTMLElement} main @param {Night[]} titles */
export function showTitles(main, titles) {
  main.append(element("h1", { class: titles.some((night) => night.status !== 0) ? "warning" : "" }, tallyOf(titles, "title")),
    card("The last night of each", [], nightTable("titles", titles, [{ title: "title", value: (night) => night.title }], true),
      note(`The latest began at ${titles.map(timeOfNight).sort().at(-1) ?? "no time"} UTC.`)),
    ...titles.flatMap(({ title, finding }) => (finding ? [card(title, [], findingSection(finding))] : [])));
}

/** The nights that did not pass, and then all of them. @param {Night[]} nights of one title @param {boolean} hasLinks @param {number} index */
export function nightsCard(nights, hasLinks, index) {
  /** @type {Column<Night>[]} */
  const first = [{ title: "night (UTC)", value: timeOfNight },
    { title: "tags", value: (night) => Object.entries(night.tags ?? {}).map(([key, value]) => `${key}=${value}`).join(" ") }];
  const newestFirst = [...nights].reverse();
  const notable = newestFirst.filter((night) => night.status !== 0 || night.accepted || night.throttled);
  const strip = nights.map((night) => element("i", { class: `mood ${moodOf(night)}`, title: `${timeOfNight(night)}: ${night.verdict}` }));
  return card(`${nights[0].title}, ${tallyOf(nights, "night")}`, [], element("div", { class: "strip" }, ...strip),
    notable.length > 0 && nightTable(`notable-${index}`, notable, first, hasLinks),
    element("details", notable.length > 0 ? {} : { open: "" }, element("summary", {}, "All nights"), nightTable(`nights-${index}`, newestFirst, first, hasLinks)));
}
