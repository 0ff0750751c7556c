// One item's cost over time.

import { viewed } from "./address.js";
import { itemsOf, viewedKey } from "./model.js";

const MOST_ESTIMATES = 30;
const UNCUT_BYTES = 196; // a longer name may have been cut

/** @param {Item} item */
export function isEstimate(item) {
  return item.estimatedShare > 0.01;
}

/** By frame, the ms of the events that hold only this item. @param {Run} run @param {string} key @param {string} name */
function timedCosts(run, key, name) {
  const field = key === "call" ? "name" : key;
  const matches = run.kinds.map((_, id) => {
    const { mixed = "", [field]: text = "(none)" } = run.kindOf(id).facts;
    return !mixed.split(/\W+/).some((word) => word === key || word === field) && name.startsWith(text) && (text === name || new TextEncoder().encode(text).length > UNCUT_BYTES);
  });
  /** @type {Map<number, number>} */
  const costs = new Map();
  for (const { frame, events } of key === "function" ? [] : run.details) {
    for (let i = 0; i < events.length; i += 3) {
      if (matches[events[i + 2]]) costs.set(frame, (costs.get(frame) ?? 0) + events[i + 1] / 1e6);
    }
  }
  return costs;
}

/** An estimate needs longer steps, to have samples in each. @param {Run} run @param {string} key @param {Item} item @returns {Step[]} */
function stepsOf(run, key, item) {
  const length = run.all.last - run.all.first + 1;
  const sizes = run.ranges.map(({ step }) => step).filter((step) => step > 0 && (!isEstimate(item) || length / step <= MOST_ESTIMATES));
  const step = Math.min(...sizes);
  /** @param {Span} range */
  const isCell = ({ first, last }) => Math.floor(first / step) === Math.floor(last / step);
  return run.ranges.filter((range) => range.step >= step && isCell(range)).sort((a, b) => a.first - b.first).map(({ first, last, tables }) => {
    const found = itemsOf(run, tables[key]).find(({ name }) => name === item.name);
    return { first, last, ms: found?.meanMs ?? (tables[key].rows.length < tables[key].size ? null : 0) };
  });
}

/** Null if the page has no such item. @param {Run} run @param {string} key @param {string | null} name @returns {Costs | null} */
export function costsOf(run, key, name) {
  /** @param {Table} table */
  const find = (table) => itemsOf(run, table).find((each) => each.name === name);
  const table = name === null ? undefined : [run.main, ...run.ranges].map(({ tables }) => tables[key]).find(find);
  const item = table && find(table);
  if (item === undefined) return null;
  const timed = timedCosts(run, key, item.name);
  const exact = !isEstimate(item) && run.details.length === run.summary.lines && timed.size > 0;
  const steps = exact ? [] : stepsOf(run, key, item);
  /** @param {number} frame */
  const at = (frame) => (exact ? timed.get(frame) ?? 0 : steps.find(({ last }) => frame <= last)?.ms ?? null);
  return { run, key, item, timed, exact, steps, byBar: run.bars.map(({ frame }) => at(frame)) };
}

/** @type {Costs | null} */
let lastCosts = null;

/** Those of the item in the address. @param {Run} run */
export function viewedCosts(run) {
  const [key, name] = [viewedKey(run), viewed("item")];
  const isKnown = lastCosts?.run === run && lastCosts.key === key && lastCosts.item.name === name;
  return (lastCosts = isKnown ? lastCosts : costsOf(run, key, name));
}
