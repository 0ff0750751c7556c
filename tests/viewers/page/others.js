// Scripts for the pages of a comparison, a history and glprof why.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { address, cells, focused, isInView, openFrame, paintedHeights, pointOfBar, press, sentencesOf, sentencesOn } from "./steps.js";

export async function compare(page) {
  assert.match(await page.textContent("h1"), /: regression$/);
  assert.match(await page.textContent("main"), /culpritwater · bbbb4.00\D*6.00\D*\+50.0%/);
  assert.deepEqual((await page.locator("#views button").allTextContents()).map((name) => name.split("/")[0]), ["Comparison", "Base: base", "New: new"]);
  const charts = await page.locator(".frames").all();
  const [base, slower] = await Promise.all(charts.map(async (chart) => Math.max(...await paintedHeights(chart, "text"))));
  assert.ok(Math.abs(slower / base - 1.5) < 0.1, `the culprit's bars are ${base} and ${slower} high`);
  await page.mouse.click(...await pointOfBar(charts[1], 0, 3));
  assert.equal(address(page).tab, "new");
  assert.ok(await openFrame(page) > 0);
  await page.goBack();
  await press(page, "water · bbbb");
  assert.match(await page.textContent("#item h3"), /water/);
  await press(page, /^Base/);
  assert.deepEqual([address(page).item, await focused(page), await isInView(page, "#item h3")], ["bbbb", "item", true]);
  assert.match(await page.textContent("#which"), /^This is \S+, the middle one of \d+ runs/);
  await press(page, "Comparison");
}

export async function history(page) {
  assert.match(await page.textContent("tbody"), /step in GPU total\+\d.*commit=c199.*commit=c200/);
  assert.match(await page.textContent("tbody tr code"), /^glprof html \S+199\S* \S+200/);
  const card = page.locator(".card").first();
  const axis = await card.locator(".usual .dygraph-axis-label-y").allTextContents();
  assert.ok(Math.max(...axis.map(parseFloat)) < 15, `${axis}`);
  await card.locator(".usual").hover();
  const [, night, gpuMs] = /commit=c(\d+).*GPU total (\S+) ms · median frame 10\.00 ms · p99 frame 42\.40 ms/.exec(await card.locator(".readout").textContent());
  const isBadNight = night % 50 === 17;
  assert.ok(Math.abs(gpuMs / (isBadNight ? 10.5 : 7.5) - 1) < 0.05, `${gpuMs} ms in night ${night}`);
}

export async function why(page) {
  assert.match(await page.textContent(".finding"), /Limited by|Too few/);
  const tile = page.locator(".subject", { hasText: "shader with MOSS" });
  /* Red, green and blue at two points, in fractions from the top left. */
  const colours = (alt, points) => tile.getByAltText(alt).evaluate((image, at) => {
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d", { willReadFrequently: true });
    canvas.drawImage(image, 0, 0);
    return at.map(([x, y]) => [...canvas.getImageData(x * image.naturalWidth, y * image.naturalHeight, 1, 1).data.slice(0, 3)]);
  }, points);
  const [inside, outside] = await colours("Where it draws", [[0.25, 0.75], [0.25, 0.25]]);
  assert.ok(inside[0] > inside[2] + 100 && outside[0] === outside[2], `${inside}; ${outside}`);
  assert.deepEqual(await colours("Its texture", [[0.5, 0.5]]), [[0, 200, 0]]);
  assert.match(await tile.textContent(), /drawn, even if hidden.*not drawn/);

  await tile.getByText("Source").press("Enter");
  const source = await page.textContent("dialog pre");
  assert.match(source, /<\/script>.*gl_FragColor/s);
  assert.ok((await page.locator("dialog pre").boundingBox()).height > 700);
  await page.keyboard.type("FRAGCOLOR");
  assert.match(await page.textContent("dialog .chosen"), /gl_FragColor/);
  await page.context().grantPermissions(["clipboard-read"]);
  await press(page, "Copy");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), source);
  await page.keyboard.press("Escape");
  assert.match(await focused(page), /^Source/);
}

export async function whyByTexture(page) {
  const tile = page.locator(".subject", { hasText: "texture 2 (8×8)" });
  await tile.getByText("Source").click();
  assert.match(await page.textContent("dialog pre"), /gl_FragColor/);
  await press(page, "Close");
  await tile.getByRole("button", { name: "texture 2" }).click();
  assert.match(await page.textContent("#item"), /sprite/);
}

export async function different(page) {
  assert.match(await page.textContent("h1"), /: different$/);
  const green = (alt) => page.getByAltText(alt).evaluate((image) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return canvas.getImageData(0, 0, 1, 1).data[1];
  });
  assert.equal(await green("New picture") - await green("Base picture"), 90);
}

export async function store(page) {
  assert.match(await page.textContent("tbody"), /test_fakeimprovement baseline-7\d/);
  const wanted = sentencesOf(JSON.parse(readFileSync("summary.json")).finding);
  const hasFinding = async () => assert.equal((await sentencesOn(page.locator(".finding"))).slice(0, wanted.length), wanted);
  await hasFinding();
  await page.getByRole("link", { name: "comparison" }).click();
  await page.waitForURL(/comparison/);
  await hasFinding();
  await page.getByRole("link", { name: "History" }).click();
  await page.waitForURL(/history/);
  await hasFinding();
  assert.match(await page.textContent("main"), /5 nights: 1 failed/);
  const failed = page.locator("tr", { hasText: "commit=c" }).first();
  assert.match(await failed.textContent(), /regression\+70.*test_fake/);
  await failed.getByRole("link", { name: "comparison" }).click();
  assert.match(await page.textContent("#verdict"), /^Culprit: .*more vertices, \+70%/);
  assert.match(await page.textContent("pre"), /^glprof ab /);
}

/* The timings of this report have a longer frame, and another order. */
export async function oneAnswer(page) {
  assert.doesNotMatch(await page.innerText("main"), /-bound|median frame|clearly/);
  const parts = await cells(page, "#parts");
  assert.deepEqual([parts.map(([name]) => name), parts[0][3]], [["fill", "geometry", "copies", "driver", "present", "program"], "91.4%"]);
  await page.locator(".finding").getByRole("link").press("Enter");
  assert.deepEqual([await focused(page), await page.textContent(".subject h3")], ["subjects-program", await page.textContent(".finding a")]);
  await page.locator(".subject h3 button").first().press("Enter");
  assert.deepEqual([await focused(page), await isInView(page, "#item h3")], ["item", true]);
  assert.match(await page.textContent("#watched"), /the experiments are right/);
}

/* The base spends half its run in a fast menu. */
export async function sides(page) {
  assert.match(await page.textContent("h1"), /: regression$/);
  const rates = [];
  for (const side of [/^Base/, /^New/]) {
    await press(page, side);
    assert.match(await focused(page), side);
    rates.push(parseFloat(await page.textContent("#figures b")));
  }
  assert.ok(rates[1] < 0.7 * rates[0], `${rates}`);
  await press(page, "Comparison");
}
