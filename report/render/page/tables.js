import { button, card, choices, element, ms, percent, swatch, whole } from "./dom.js";

/**
 * A table that sorts by any column; it starts in the order of `rows`.
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows
 */
export function sortableTable(columns, rows) {
  const body = element("tbody");
  const classes = columns.map((column) => (rows.length > 0 && typeof column.value(rows[0]) === "string" ? "text" : ""));
  /** @param {Row[]} ordered */
  const fill = (ordered) => body.replaceChildren(...ordered.map((row) => element("tr", {},
    ...columns.map((column, i) => element("td", { class: classes[i] }, column.show?.(row) ?? String(column.value(row)))))));
  /** @type {HTMLElement[]} */
  const headings = columns.map((column, i) => element("th", { class: classes[i], scope: "col" }, button(column.title, () => {
    const before = headings[i].getAttribute("aria-sort");
    const rising = before === null ? classes[i] === "text" : before === "descending";
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[i].setAttribute("aria-sort", rising ? "ascending" : "descending");
    fill([...rows].sort((a, b) => {
      const [left, right] = [column.value(a), column.value(b)];
      return (rising ? 1 : -1) * (Number(left > right) - Number(left < right));
    }));
  })));
  fill(rows);
  return element("div", { class: "scroll" }, element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body));
}

/** @param {number} share @param {string} category */
export function shareBar(share, category) {
  const fill = element("i", { style: `width: ${Math.min(100 * share, 100)}%; background: var(--${category})` });
  return element("span", {}, percent(share), element("span", { class: "bar" }, fill));
}

/** @param {Item} item */
export function describeItem(item) {
  const place = item.file === null ? "" : ` (${item.file.split("/").pop()}:${item.line})`;
  return `${item.label === null ? "" : `${item.label} · `}${item.name}${item.function === null ? "" : ` in ${item.function}`}${place}`;
}

/** @param {Run} run */
export function rankingCard(run) {
  const keys = ["program", "group", "target", "site", "call"];
  const holder = element("div", { id: "ranking" });
  const search = element("input", { type: "search", placeholder: "Search", "aria-label": "Search the table" });
  let key = keys[0];
  const show = () => {
    const all = run.tables[key];
    const items = all.filter((item) => describeItem(item).toLowerCase().includes(search.value.toLowerCase()));
    const notes = [
      items.length === 0 ? "Nothing matches." : "",
      all.length < run.tableSizes[key] ? `The costliest ${whole(all.length)} of ${whole(run.tableSizes[key])}.` : "",
      items.some((item) => item.estimatedShare > 0.01) ? "~ is estimated from the calls sampled from merged runs." : "",
    ];
    holder.replaceChildren(sortableTable([
      { title: key, value: describeItem, show: (item) => swatch(item.category, describeItem(item)) },
      { title: "ms a frame", value: (item) => item.meanMs, show: (item) => `${item.estimatedShare > 0.01 ? "~" : ""}${ms(item.meanMs)}` },
      { title: "calls a frame", value: (item) => item.callsPerFrame, show: (item) => item.callsPerFrame.toFixed(1) },
      { title: "share", value: (item) => item.share, show: (item) => shareBar(item.share, item.category) },
    ], items), element("p", { class: "soft" }, notes.join(" ")));
  };
  search.addEventListener("input", show);
  const tabs = choices(keys, (i) => {
    key = keys[i];
    show();
  }, run.tables.program.some((item) => item.name !== "(none)") ? 0 : keys.length - 1);
  return card("Where the GPU time goes", [element("div", { class: "tabs" }, ...tabs), search], holder);
}
