// A finding, in the words that glprof has given it.

import { element, note } from "./dom.js";

/** @typedef {{text: string, show: () => Node}} Mention */

/** The sentence, with the first thing that it mentions as a link. @param {string} sentence @param {Mention[]} mentions @returns {Child[]} */
function linked(sentence, mentions) {
  const mention = mentions.find(({ text }) => sentence.includes(text));
  if (mention === undefined) return [sentence];
  const at = sentence.indexOf(mention.text);
  return [sentence.slice(0, at), mention.show(), sentence.slice(at + mention.text.length)];
}

/** @param {Finding} finding @param {Mention[]} mentions */
export function findingSection({ evidence, speed, limit, advice, confidence, frames, ending, warnings }, mentions = []) {
  return element("div", { class: "finding" },
    element("p", { class: "verdict" }, `${speed} `, element("b", {}, limit)),
    advice.length > 0 && element("ul", {}, ...advice.map((sentence) => element("li", {}, ...linked(sentence, mentions)))),
    note(confidence, evidence !== "experiments" && frames),
    ...[ending, ...warnings].map((text) => text && element("p", { class: "warning" }, text)));
}
