// Where in the game the frames of the chart are: its marks, and the pictures of a demo.

import { button, element } from "./dom.js";
import { spanText } from "./format.js";
import { barIndex } from "./model.js";

const FILM_SLOTS = 9;
const MOST_MARKS = 200;

/** Each lasts until the next. Those of one frame are one. @param {Run} run @returns {(Span & {name: string})[]} */
export function markSpans({ summary, all }) {
  const frames = [...new Set(summary.marks.map(({ frame }) => frame))].sort((a, b) => a - b).slice(0, MOST_MARKS);
  return frames.map((first, i) => ({
    name: summary.marks.filter(({ frame }) => frame === first).map(({ name }) => name).join(" "),
    first: Math.max(first, all.first), last: Math.min((frames[i + 1] ?? Infinity) - 1, all.last),
  })).filter(({ first, last }) => first <= last);
}

/** `from` and `to` are the bars in sight. @param {Run} run @param {number} from @param {number} to @param {(span: Span) => void} choose */
export function markLane(run, from, to, choose) {
  /** @param {number} bars */
  const across = (bars) => `${100 * bars / (to - from + 1)}%`;
  const marks = markSpans(run).flatMap((mark) => {
    const [left, right] = [Math.max(barIndex(run, mark.first), from), Math.min(barIndex(run, mark.last), to)];
    return left > right ? [] : [button(mark.name, () => choose(mark),
      { title: `Mark ${mark.name}: frames ${spanText(mark)}`, style: `left: ${across(left - from)}; width: ${across(right - left + 1)}` })];
  });
  return marks.length > 0 && element("div", { class: "marks" }, ...marks);
}

/** @param {Run} run @param {number} frame @returns {Picture | undefined} */
export function nearestPicture({ pictures }, frame) {
  return [...pictures].sort((a, b) => Math.abs(a.frame - frame) - Math.abs(b.frame - frame))[0];
}

/** Each picture stands under the stretch that it is from. @param {Run} run @param {number} from @param {number} to @param {(frame: number) => void} open */
export function filmStrip(run, from, to, open) {
  if (run.pictures.length === 0) return null;
  /** @param {number} slot */
  const frameAt = (slot) => run.bars[Math.floor(from + slot * (to - from + 1) / FILM_SLOTS)]?.first ?? run.all.last + 1;
  const slots = Array.from({ length: FILM_SLOTS }, (_, slot) => {
    const picture = nearestPicture(run, (frameAt(slot) + frameAt(slot + 1) - 1) / 2);
    if (picture === undefined || picture.frame < frameAt(slot) || picture.frame >= frameAt(slot + 1)) return element("span");
    return button(element("img", { src: picture.url, alt: `Frame ${picture.frame}` }), () => open(picture.frame), { title: `Frame ${picture.frame}`, class: "plain" });
  });
  return element("div", { class: "film" }, ...slots);
}
