// Building blocks. Text only ever enters the page as text nodes.

import { watch } from "./address.js";
import { percent } from "./format.js";

export const CATEGORIES = ["compute", "render", "barrier", "other"];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  fill(node, children);
  return node;
}

/** @param {Element} node */
const focusKey = (node) => node.getAttribute("title") ?? node.textContent;

/** If the focus was inside, it goes to the same button among the new ones, or else to the node. @param {HTMLElement} node @param {Child[]} children */
export function fill(node, children) {
  const focused = node.contains(document.activeElement) ? document.activeElement : null;
  node.replaceChildren();
  for (const child of children) if (child) node.append(child);
  if (focused === null || focused === node) return;
  const twin = [...node.querySelectorAll(focused.tagName)].find((each) => focusKey(each) === focusKey(focused));
  if (twin === undefined && !node.hasAttribute("tabindex")) node.tabIndex = -1;
  /** @type {HTMLElement} */ (twin ?? node).focus({ preventScroll: true });
}

/** Brings a part of the page into view, with the focus. @param {string} id */
export function reveal(id) {
  const node = document.getElementById(id);
  node?.setAttribute("tabindex", "-1");
  node?.focus({ preventScroll: true });
  node?.scrollIntoView({ block: node.offsetHeight > 0.8 * innerHeight ? "start" : "nearest" });
}

/** A part that is made anew when the view changes. @param {string} id @param {string[]} names @param {() => Child[]} make */
export function region(id, names, make) {
  const node = element("div", { id, class: "region" });
  watch(names, () => fill(node, make()));
  return node;
}

/** @param {Child} text @param {() => void} action @param {Record<string, string>} attributes */
export function button(text, action, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, text);
  node.addEventListener("click", action);
  return node;
}

/** To a file beside the page. @param {string} text @param {string} path */
export function link(text, path) {
  return element("a", { href: `./${path.split("/").map(encodeURIComponent).join("/")}` }, text);
}

/** A button that shows whether it is on. @param {string} text @param {string[]} names @param {() => boolean} isOn @param {() => void} action */
export function toggle(text, names, isOn, action) {
  const node = button(text, action);
  watch(names, () => node.setAttribute("aria-pressed", String(isOn())));
  return node;
}

/** @param {Child[]} sentences */
export function note(...sentences) {
  return element("p", { class: "soft" }, ...sentences.flatMap((sentence) => (sentence ? [sentence, " "] : [])));
}

/** @param {Child} title @param {Child[]} tools @param {Child[]} content */
export function card(title, tools, ...content) {
  const heading = element("div", { class: "heading" }, element("h2", {}, title), ...tools);
  return element("section", { class: "card" }, heading, ...content);
}

/** @param {string} colour the name of a style variable @param {string} text */
export function swatch(colour, text) {
  return element("span", {}, element("i", { class: "swatch", style: `background: var(--${colour})` }), text);
}

/** @param {number} share @param {string} colour @param {string} text */
export function shareBar(share, colour, text = percent(share)) {
  const filled = element("i", { style: `width: ${Math.min(100 * share, 100)}%; background: var(--${colour})` });
  return element("span", {}, text, element("span", { class: "bar" }, filled));
}

/** @param {string} name */
export function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
