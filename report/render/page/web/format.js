// Numbers as text.

/** @param {number} value */
export function ms(value) {
  return value.toFixed(Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 1 ? 2 : 3);
}

/** For an axis. @param {number | Date} value */
export function roundMs(value) {
  return `${Number(Number(value).toPrecision(3))} ms`;
}

/** @param {number} share */
export function percent(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/** @param {number | null} share */
export function signed(share) {
  return share === null ? "" : `${share > 0 ? "+" : ""}${percent(share)}`;
}

/** @param {number} value */
export function whole(value) {
  return Math.round(value).toLocaleString("en-US");
}

/** "1 frame", "2 frames" @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Span} span */
export function spanText({ first, last }) {
  return first === last ? String(first) : `${first}–${last}`;
}

/** As the command and the address have it. @param {Span} span */
export function spanOption({ first, last }) {
  return `${first}-${last}`;
}
