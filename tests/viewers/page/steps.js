// What the scripts share.

import { execSync } from "node:child_process";

export const summaryOf = (words) => JSON.parse(execSync(`glprof summary --json ${words}`));
export const focused = (page) => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);
export const press = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" }).first().click();
export const address = (page) => Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1)));
export const openFrame = async (page) => Number(/Frame (\d+)/.exec(await page.textContent("#frame h2"))[1]);
export const cells = (page, table) => page.locator(`${table} tbody tr`).evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

export async function follow(page, view) {
  await page.goto(`${page.url().split("#")[0]}#${view}`);
  await page.reload();
}

export function isInView(page, selector) {
  return page.locator(selector).evaluate((node) => node.getBoundingClientRect().top >= 0 && node.getBoundingClientRect().bottom <= innerHeight);
}

/* Those whose text runs into the next one. */
export function overflowingCells(page) {
  return page.locator("td, .figure").evaluateAll((all) => all.filter((cell) => cell.scrollWidth > cell.clientWidth + 1).map((cell) => cell.textContent));
}

export async function sentencesOn(finding) {
  await finding.waitFor();
  return (await finding.locator("p, li").allTextContents()).join(" ");
}

export const sentencesOf = ({ speed, limit, advice, confidence }) => [speed, limit, ...advice, confidence].join(" ");

const AXIS_PIXELS = 66;

/* The middle of a bar, in a chart that shows `count` of them. */
export async function pointOfBar(chart, bar, count) {
  await chart.evaluate((node) => node.scrollIntoView({ block: "center" }));
  const box = await chart.boundingBox();
  return [box.x + AXIS_PIXELS + (box.width - AXIS_PIXELS - 5) * (bar + 0.5) / count, box.y + box.height / 2];
}

export async function drag(page, chart, from, to, count) {
  await page.mouse.move(...await pointOfBar(chart, from, count));
  await page.mouse.down();
  await page.mouse.move(...await pointOfBar(chart, to, count), { steps: 3 });
  await page.mouse.up();
}

/* For each column of the chart's pixels, how many have the colour of that style variable. */
export function paintedHeights(chart, variable) {
  return chart.locator("canvas").first().evaluate((canvas, name) => {
    const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", { willReadFrequently: true });
    pen.fillStyle = getComputedStyle(canvas).getPropertyValue(`--${name}`);
    pen.fillRect(0, 0, 1, 1);
    const [wanted] = new Uint32Array(pen.getImageData(0, 0, 1, 1).data.buffer);
    pen.clearRect(0, 0, 1, 1);
    pen.drawImage(canvas, 0, 0);
    const heights = Array(canvas.width).fill(0);
    new Uint32Array(pen.getImageData(0, 0, canvas.width, canvas.height).data.buffer).forEach((pixel, i) => (heights[i % canvas.width] += pixel === wanted));
    return heights;
  }, variable);
}
