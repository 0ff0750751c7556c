// The answer of glprof why.

import { go } from "./address.js";
import { button, card, element, note } from "./dom.js";
import { ms, whole } from "./format.js";
import { sortableTable } from "./table.js";

const OVERDRAW_SCALE = [["#000004", "0"], ["#320a5e", "1"], ["#781c6d", "2"], ["#bc3754", "3–4"], ["#ed6925", "5–8"], ["#fbb61a", "9–16"], ["#fcffa4", "more"]];

/** A report is untrusted, so only a PNG is shown. @param {string | null} url @param {string} caption @param {Node[]} more */
function picture(url, caption, ...more) {
  if (!url?.startsWith("data:image/png;base64,")) return [];
  return [element("figure", {}, element("img", { src: url, alt: caption }), element("figcaption", { class: "soft" }, caption, ...more))];
}

/** @param {Saving} saving @param {boolean} shown */
export function describeSaving({ savedMs, highMs }, shown) {
  if (savedMs === null || highMs === null) return "too few frames";
  return shown ? `${ms(savedMs)} ±${ms(highMs - savedMs)} ms` : `under ${ms(Math.max(highMs, highMs - savedMs))} ms`;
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

/** A fold with a program's source, if the page has it. @param {Run} run @param {string} name */
export function sourceOf(run, name) {
  const source = name.split("+").filter((part) => Object.hasOwn(run.sources, part)).map((part) => run.sources[part]).join("\n");
  return source !== "" && element("details", {}, element("summary", {}, "Source"), element("pre", {}, source));
}

/** What why has found about an item or a pass. @param {Run} run @param {string} name */
export function subjectOf({ why }, name) {
  return [...(why?.items ?? []), ...(why?.passes ?? [])].find((subject) => subject.name === name);
}

/** @param {Subject} subject */
export function subjectFacts(subject) {
  return [
    element("p", {}, "Saves ", element("b", {}, describeSaving(subject, subject.significant))), note(countsOf(subject)),
    element("div", { class: "pictures" }, ...picture(subject.picture, "Where it draws, hidden pixels too"), ...picture(subject.texture, "Its texture")),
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
    return button(subject.title, () => {
      go({ table, item });
      document.getElementById("item")?.scrollIntoView({ block: "nearest" });
    }, { class: "link" });
  };
  const shown = subjects.filter((subject, i) => subject.picture !== null && (subject.significant || i < 3)).slice(0, 6);
  const tiles = shown.map((subject) => element("div", { class: "subject" }, element("h3", {}, link(subject)), ...subjectFacts(subject),
    sourceOf(run, keysOf(subject).program ?? "")));
  const rest = subjects.filter((subject) => !shown.includes(subject));
  const table = sortableTable(key, [
    { title: "name", value: (subject) => subject.title, show: link },
    { title: "saves", value: (subject) => subject.savedMs ?? 0, show: (subject) => describeSaving(subject, subject.significant) },
    { title: "a frame", value: countsOf },
  ], rest);
  return card(title, [], element("div", { class: "subjects" }, ...tiles),
    ...(rest.length > 0 ? [element("details", {}, element("summary", {}, `${whole(rest.length)} more`), table)] : []));
}

/** @param {Run} run @param {Why} why */
export function whyCards(run, why) {
  const scale = OVERDRAW_SCALE.map(([colour, text]) => element("span", { class: "key" }, element("i", { class: "swatch", style: `background: ${colour}` }), text));
  const experiments = sortableTable("experiments", [
    { title: "experiment", value: (each) => each.name, show: ({ name }) => (name === "control" ? "control, which takes nothing away" : name) },
    { title: "saves", value: (each) => each.savedMs ?? 0, show: (each) => describeSaving(each, each.name === "control" || each.significant) },
  ], why.experiments);
  const answer = card("Why it is slow", [], ...why.answer.map((text, i) => element("p", { class: i === 0 ? "verdict" : "" }, text)),
    ...why.notes.map((text) => note(text)),
    element("div", { class: "subjects" }, ...picture(why.picture, "A frame"), ...picture(why.overdraw, "Times that a pixel is drawn:", ...scale), experiments));
  answer.id = "why";
  return [answer, ...(why.passes.length > 1 ? [subjectCard(run, "What leaving out a pass saves", "target", why.passes)] : []),
    ...(why.items.length > 0 ? [subjectCard(run, "What leaving out an item saves", "program", why.items)] : [])];
}
