// A shader's source, in a window of its own.

import { button, element } from "./dom.js";
import { counted, whole } from "./format.js";

/** @param {string} title @param {string} source */
function openSource(title, source) {
  const lines = source.split(/(?<=\n)/).map((line) => element("span", {}, line));
  const text = element("pre", { class: "source", tabindex: "0" });
  const search = element("input", { type: "search", placeholder: "Search", "aria-label": "Search the source" });
  const status = element("span", { class: "soft", "aria-live": "polite" });
  let place = 0;
  /** @param {number} next */
  const find = (next) => {
    const wanted = search.value.toLowerCase();
    const found = lines.filter((line) => line.classList.toggle("found", wanted !== "" && (line.textContent ?? "").toLowerCase().includes(wanted)));
    place = (next + found.length) % found.length || 0;
    lines.forEach((line) => line.classList.toggle("chosen", line === found[place]));
    found[place]?.scrollIntoView({ block: "center", inline: "start" });
    status.textContent = wanted === "" ? "" : found.length === 0 ? "Not found" : `${whole(place + 1)} of ${counted(found.length, "line")}; Enter for the next`;
  };
  search.addEventListener("input", () => find(0));
  search.addEventListener("keydown", (event) => event.key === "Enter" && find(place + (event.shiftKey ? -1 : 1)));
  // The newer clipboard API is missing on pages that are served over plain HTTP.
  const copy = button("Copy", () => {
    const put = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", source);
      event.preventDefault();
    };
    document.addEventListener("copy", put, { once: true });
    status.textContent = document.execCommand("copy") ? "Copied" : "The browser refuses to copy";
  });
  const dialog = element("dialog", { "aria-label": `Source of ${title}` },
    element("div", { class: "heading" }, element("h2", {}, title), status, search, copy, button("Close", () => dialog.close())), text);
  for (const line of lines) text.append(line);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {string} title @param {string} source */
export function sourceButton(title, source) {
  return source !== "" && element("p", {}, button(`Source, ${counted(source.trimEnd().split("\n").length, "line")}`, () => openSource(title, source)));
}

/** For a program or a pipeline, if the page has it. @param {Run} run @param {string} name @param {string} title */
export function sourceOf({ sources }, name, title) {
  return sourceButton(title, name.split("+").filter((part) => Object.hasOwn(sources, part)).map((part) => sources[part]).join("\n"));
}
