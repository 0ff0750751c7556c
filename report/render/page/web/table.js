import { go, viewed } from "./address.js";
import { button, element, fill } from "./dom.js";

/** @type {WeakMap<Element, () => void>} */
const sorters = new WeakMap();

addEventListener("hashchange", () => document.querySelectorAll("tbody").forEach((body) => sorters.get(body)?.()));

const collator = new Intl.Collator("en", { numeric: true });

/** Numbers sort as numbers, also within a text and with commas. @param {string | number} a @param {string | number} b */
function compare(a, b) {
  if (typeof a === "number" && typeof b === "number") return Number(a > b) - Number(a < b);
  const [left, right] = [a, b].map((value) => String(value).replace(/(?<=\d),(?=\d{3})/g, ""));
  return collator.compare(left, right);
}

/**
 * A table that sorts by any column; it starts in the order of `rows`.
 * @template Row
 * @param {string} id under which the address holds its order
 * @param {(Column<Row> | false)[]} wanted @param {Row[]} rows
 * @param {(line: HTMLElement, row: Row) => void} [prepare]
 */
export function sortableTable(id, wanted, rows, prepare) {
  const columns = wanted.filter((column) => column !== false);
  const classes = columns.map((column) => (rows.length > 0 && typeof column.value(rows[0]) === "string" ? "text" : ""));
  const lines = rows.map((row) => {
    const line = element("tr", {}, ...columns.map((column, i) => element("td", { class: classes[i] }, column.show?.(row) ?? String(column.value(row)))));
    prepare?.(line, row);
    return { line, row };
  });
  const body = element("tbody");
  const name = `sort-${id}`;
  const headings = columns.map((column, i) => element("th", { class: classes[i], scope: "col" }, button(column.title, () => {
    const before = headings[i].getAttribute("aria-sort");
    const rising = before === null ? classes[i] === "text" : before === "descending";
    go({ [name]: `${rising ? "" : "-"}${column.title}` }, { slight: true });
    order();
  })));
  const order = () => {
    const falling = viewed(name)?.startsWith("-");
    const at = columns.findIndex((column) => column.title === viewed(name)?.slice(falling ? 1 : 0));
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[at]?.setAttribute("aria-sort", falling ? "descending" : "ascending");
    const ordered = at < 0 ? lines : [...lines].sort((a, b) => {
      const [left, right] = [columns[at].value(a.row), columns[at].value(b.row)];
      return (falling ? -1 : 1) * compare(left, right);
    });
    fill(body, ordered.map(({ line }) => line));
  };
  order();
  sorters.set(body, order);
  return element("div", { class: "scroll" }, element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body));
}

/** Makes a whole line do what the button in it does. @param {HTMLElement} line */
export function clickThrough(line) {
  line.classList.add("leads");
  line.addEventListener("click", ({ target }) => {
    if (!(/** @type {Element} */ (target).closest("button"))) line.querySelector("button")?.click();
  });
}
