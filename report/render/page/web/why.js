// The answer of glprof why.

import { button, card, element, note, swatch } from "./dom.js";
import { ms, percent, whole } from "./format.js";
import { openItem } from "./item.js";
import { sourceOf } from "./source.js";
import { sortableTable } from "./table.js";

const OVERDRAW_SCALE = [["#000004", "0"], ["#320a5e", "1"], ["#781c6d", "2"], ["#bc3754", "3–4"], ["#ed6925", "5–8"], ["#fbb61a", "9–16"], ["#fcffa4", "more"]];

const TINT = [["#ff8000", "drawn, even if hidden"], ["#808080", "not drawn"]];

/** For each limit, its colour and what it is. @type {Record<string, string[]>} */
const PARTS = {
  fill: ["render", "shading and clearing pixels"], geometry: ["other", "vertices"], compute: ["compute", "dispatches"], copies: ["barrier", "blits, copies and mipmaps"],
  driver: ["driver", "the driver's work on each call"], present: ["frame", "showing the frame"], program: ["own", "the game's own code"], capped: ["soft", "waiting, or what a frame limiter hides"],
};

/** @param {string[][]} entries colours and their meanings */
function colourKey(entries) {
  return entries.map(([colour, text]) => element("span", { class: "key" }, element("i", { class: "swatch", style: `background: ${colour}` }), text));
}

/** A report is untrusted, so only a PNG is shown. @param {string | null} url @param {string} caption @param {Node[]} more */
function picture(url, caption, ...more) {
  if (!url?.startsWith("data:image/png;base64,")) return [];
  return [element("figure", {}, element("img", { src: url, alt: caption }), element("figcaption", { class: "soft" }, caption, ...more))];
}

/** @param {Saving} saving @param {boolean} shown */
export function describeSaving({ savedMs, highMs }, shown) {
  if (savedMs === null || highMs === null) return "too few frames";
  return shown ? `${ms(savedMs)} ±${(highMs - savedMs).toFixed(ms(savedMs).split(".")[1]?.length ?? 0)} ms` : `under ${ms(Math.max(highMs, highMs - savedMs))} ms`;
}

/** @param {Subject} subject */
function countsOf({ callsPerFrame, verticesPerFrame, fragmentsPerFrame, screens, nsPerFragment }) {
  return [
    `${callsPerFrame.toFixed(1)} calls`,
    verticesPerFrame && `${whole(verticesPerFrame)} vertices`,
    fragmentsPerFrame && `${whole(fragmentsPerFrame)} fragments`,
    screens && `${screens.toFixed(2)} screens`,
    nsPerFragment && `${nsPerFragment.toPrecision(3)} ns a fragment`,
  ].filter(Boolean).join(" · ");
}

/** What why has found about an item or a pass. @param {Run} run @param {string} name */
export function subjectOf({ why }, name) {
  return [...(why?.items ?? []), ...(why?.passes ?? [])].find((subject) => subject.name === name);
}

/** @param {Subject} subject */
export function subjectFacts(subject) {
  return [
    element("p", {}, "Saves ", element("b", {}, describeSaving(subject, subject.significant))), note(countsOf(subject)),
    element("div", { class: "pictures" }, ...picture(subject.picture, "Where it draws:", ...colourKey(TINT)), ...picture(subject.texture, "Its texture")),
  ];
}

/** @param {Run} run @param {string} title @param {string} key @param {Subject[]} subjects */
function subjectCard(run, title, key, subjects) {
  /** Before 0.8, an answer had one key for each list. @param {Subject} subject */
  const keysOf = (subject) => subject.keys ?? { [key]: subject.name };
  /** The table of costs has no textures. @param {Subject} subject */
  const link = (subject) => {
    const [table, item] = Object.entries(keysOf(subject)).find(([each]) => each !== "texture") ?? [];
    if (table === undefined || !item) return subject.title;
    return button(subject.title, () => openItem(table, item), { class: "link" });
  };
  const shown = subjects.filter((subject, i) => subject.significant || i < 3).slice(0, 6);
  const tiles = shown.map((subject) => element("div", { class: "subject" }, element("h3", {}, link(subject)), ...subjectFacts(subject),
    sourceOf(run, keysOf(subject).program ?? "", subject.title)));
  const rest = subjects.filter((subject) => !shown.includes(subject));
  /** @param {string} name @param {"callsPerFrame" | "verticesPerFrame" | "fragmentsPerFrame"} field @returns {Column<Subject>} */
  const count = (name, field) => ({ title: name, value: (subject) => subject[field] ?? 0, show: (subject) => (subject[field] ? whole(subject[field]) : "") });
  const table = sortableTable(key, [
    { title: "name", value: (subject) => subject.title, show: link },
    { title: "saves", value: (subject) => subject.savedMs ?? 0, show: (subject) => describeSaving(subject, subject.significant) },
    count("calls", "callsPerFrame"), count("vertices", "verticesPerFrame"), count("fragments", "fragmentsPerFrame"),
  ], rest);
  return card(title, [], element("div", { class: "subjects", id: `subjects-${key}` }, ...tiles),
    ...(rest.length > 0 ? [element("details", {}, element("summary", {}, `${whole(rest.length)} more`), table)] : []));
}

/** The frame, split into parts that add up to it. @param {Why} why */
function splitOf({ parts: all, frameMs }) {
  const parts = all.filter(({ name, highMs }) => Object.hasOwn(PARTS, name) && (highMs ?? 0) > (frameMs ?? 0) / 1000);
  /** @param {Saving} part */
  const shareOf = ({ savedMs }) => Math.max(savedMs ?? 0, 0) / (frameMs || 1);
  return parts.length > 0 && element("div", { id: "parts" },
    element("div", { class: "split" }, ...parts.map((part) => element("i", { title: part.name, style: `flex-grow: ${1000 * shareOf(part)}; background: var(--${PARTS[part.name][0]})` }))),
    sortableTable("parts", [
      { title: "part", value: ({ name }) => name, show: ({ name }) => swatch(PARTS[name][0], name) },
      { title: "is", value: ({ name }) => PARTS[name][1] },
      { title: "takes", value: shareOf, show: (part) => describeSaving(part, (part.lowMs ?? 0) > 0) },
      { title: "share", value: shareOf, show: (part) => ((part.lowMs ?? 0) > 0 ? percent(shareOf(part)) : "") },
    ], parts));
}

/** @param {Run} run @param {Why} why */
export function whyCards(run, why) {
  const experiments = sortableTable("experiments", [
    { title: "experiment", value: (each) => each.name, show: ({ name }) => (name === "control" ? "control, which takes nothing away" : name) },
    { title: "saves", value: (each) => each.savedMs ?? 0, show: (each) => describeSaving(each, each.name === "control" || each.significant) },
  ], why.experiments);
  const answer = card("What the frame is made of", [],
    element("div", { class: "overview" }, splitOf(why), ...picture(why.picture, "A frame"), ...picture(why.overdraw, "Times that a pixel is drawn:", ...colourKey(OVERDRAW_SCALE))),
    element("details", {}, element("summary", {}, "The experiments behind this"),
      note("Their savings overlap: no geometry also draws no pixels, and no draws has neither."), experiments));
  answer.id = "why";
  return [answer, ...(why.items.length > 0 ? [subjectCard(run, "What leaving out an item saves", "program", why.items)] : []),
    ...(why.passes.length > 1 ? [subjectCard(run, "What leaving out a pass saves", "target", why.passes)] : [])];
}
