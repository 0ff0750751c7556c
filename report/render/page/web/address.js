// The view lives in the address, after the "#". Parts of the page watch the names that they show.

let address = new URLSearchParams(location.hash.slice(1));

/** @type {{names: string[], draw: () => void}[]} */
const watchers = [];

/** @param {string} name */
export function viewed(name) {
  return address.get(name);
}

/** Draws now, and whenever one of the names changes. @param {string[]} names @param {() => void} draw */
export function watch(names, draw) {
  watchers.push({ names, draw });
  draw();
}

/** The first watcher draws the whole page, and stays. */
export function forgetWatchers() {
  watchers.length = 1;
}

/** @param {URLSearchParams} next */
function adopt(next) {
  const before = address;
  address = next;
  for (const watcher of [...watchers]) {
    if (watchers.includes(watcher) && watcher.names.some((name) => before.get(name) !== next.get(name))) watcher.draw();
  }
}

/**
 * @param {Record<string, string | number | null>} changes null removes a name
 * @param {{anew?: boolean, slight?: boolean}} how `anew` drops all but the theme; a `slight` change is no step in the browser's history
 */
export function go(changes, { anew = false, slight = false } = {}) {
  const next = new URLSearchParams([...address].filter(([name]) => !anew || name === "theme"));
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) next.delete(name);
    else next.set(name, String(value));
  }
  if (String(next) === String(address)) return;
  history[slight ? "replaceState" : "pushState"](null, "", `#${next}`);
  adopt(next);
}

addEventListener("hashchange", () => adopt(new URLSearchParams(location.hash.slice(1))));
