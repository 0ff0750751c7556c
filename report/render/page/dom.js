// Building blocks. Text only ever enters the page as text nodes.

export const CATEGORIES = ["compute", "render", "barrier", "other"];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** @param {string} text @param {() => void} action */
export function button(text, action) {
  const node = element("button", { type: "button" }, text);
  node.addEventListener("click", action);
  return node;
}

/**
 * Buttons of which one is pressed.
 * @param {string[]} names @param {(index: number) => void} choose
 */
export function choices(names, choose, first = 0) {
  /** @param {number} chosen */
  const press = (chosen) => {
    buttons.forEach((each, i) => each.setAttribute("aria-pressed", String(i === chosen)));
    choose(chosen);
  };
  const buttons = names.map((name, i) => button(name, () => press(i)));
  press(first);
  return buttons;
}

/** @param {string} title @param {(Node | string)[]} tools @param {(Node | string)[]} content */
export function card(title, tools, ...content) {
  const heading = element("div", { class: "heading" }, element("h2", {}, title), ...tools);
  return element("section", { class: "card" }, heading, ...content);
}

/** @param {string[][]} figures each a value and its caption */
export function figureRow(figures) {
  const tiles = figures.map(([value, caption]) =>
    element("div", { class: "figure" }, element("b", {}, value), element("span", { class: "soft" }, caption)));
  return element("div", { class: "figures" }, ...tiles);
}

/** @param {string} colour the name of a style variable @param {string} text */
export function swatch(colour, text) {
  return element("span", {}, element("i", { class: "swatch", style: `background: var(--${colour})` }), text);
}

/** @param {string} name */
export function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {number} value */
export function ms(value) {
  return value.toFixed(Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 1 ? 2 : 3);
}

/** @param {number} share */
export function percent(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/** @param {number} value */
export function whole(value) {
  return value.toLocaleString("en-US");
}

/** @type {InstanceType<typeof Dygraph>[]} */
const liveCharts = [];

/**
 * `holder` must be in the document.
 * @param {HTMLElement} holder @param {(number | null)[][]} rows
 * @param {import("dygraphs").dygraphs.Options} options
 */
export function lineChart(holder, rows, options) {
  const line = colourOf("line");
  const chart = new Dygraph(holder, rows, {
    legend: "never", gridLineColor: line, axisLineColor: line, includeZero: true, strokeWidth: 1.5, ...options,
  });
  liveCharts.push(chart);
  return chart;
}

export function destroyCharts() {
  for (const chart of liveCharts.splice(0)) chart.destroy();
}
