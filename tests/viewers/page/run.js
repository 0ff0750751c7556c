// Scripts for the page of one run. page.c makes their reports.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { cells, drag, focused, follow, openFrame, paintedHeights, pointOfBar, press, sentencesOf, sentencesOn } from "./steps.js";

const FRAMES = 300;

export async function frames(page) {
  const chart = page.locator(".frames");
  assert.match(await page.textContent("h1"), /<\/script><img src=x onerror=alert\(1\)>/);
  assert.match(await page.textContent(".finding"), /CPU-bound.*It stutters once, in frame 150/);
  await page.mouse.click(...await pointOfBar(chart, 226, FRAMES));
  assert.equal(await openFrame(page), 226);
  await page.keyboard.press("ArrowRight");
  assert.equal(await openFrame(page), 227);
  await page.keyboard.press("+");
  assert.equal(await page.textContent(".shown"), "150–299");
  await page.keyboard.press("0");
  assert.equal(await page.textContent(".shown"), "0–299");
  assert.deepEqual(await page.locator("#frame .slice.pass").allTextContents(), ["pass", "window 8x8", "scene", "sky"]);

  for (const call of await page.locator("#frame .slice.call").all()) await call.hover();
  assert.match(await page.textContent("#event"), /^glDrawElements/);
  const costs = (await cells(page, "#frame")).map((row) => Number(row.at(-2)));
  assert.deepEqual(costs.map(Math.ceil), [4, 2, 1, 1]);
  await page.locator(".timeline").press("ArrowLeft");
  assert.match(await page.textContent("#event"), /glDrawArrays.*<img src=x/s);

  await press(page, /^Worst hitch/);
  assert.equal(await openFrame(page), 150);
  assert.match(await page.textContent("#cause"), /[34]\d\.\d ms .*on the CPU/);
  assert.deepEqual((await page.locator(".tick").allTextContents()).slice(0, 3), ["0 ms", "10 ms", "20 ms"]);
  assert.match(await page.textContent(".slice.gap"), /no GPU work of this frame for 4\d/);
  assert.equal(await page.locator("img").count(), 0);
}

export async function view(page) {
  const state = async () => [await page.textContent("#frame h2"), await page.textContent(".shown"), await page.textContent("#selection b"),
    await page.getByRole("searchbox").inputValue(), (await cells(page, "#ranking")).map(([name]) => name)];
  await drag(page, page.locator(".frames"), 103, 187, FRAMES);
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("+");
  await press(page, "group");
  await page.locator("#ranking").getByRole("button", { name: "ms a frame" }).click({ clickCount: 2 });
  await page.getByRole("searchbox").pressSequentially("SCENE");
  const before = await state();
  assert.deepEqual(before.slice(1), ["82–124", "Frames 103–187", "SCENE", ["scene/sky", "scene"]]);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const first = await background();
  await page.click("#theme");
  const second = await background();
  assert.notEqual(second, first);
  assert.deepEqual(await state(), before);
  await page.reload();
  assert.deepEqual([await state(), await background()], [before, second]);
  await page.goBack();
  assert.equal((await cells(page, "#ranking"))[0][0], "water · bbbb");

  await follow(page, "frame=17");
  assert.equal(await openFrame(page), 17);
  await follow(page, "frame=999&frames=x&zoom=9-1&table=__proto__&item=none&call=-3&sort-costs=-");
  assert.match(await page.textContent("#frame"), /no such frame/);
}

export async function widths(page) {
  const { width } = page.viewportSize();
  for (const each of [40, 1100, 1000, width]) {
    await page.setViewportSize({ width: each, height: 900 });
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    if (each > 40) {
      const heights = await page.locator("#spread tbody tr").evaluateAll((rows) => rows.map((row) => row.offsetHeight));
      assert.ok(heights.length === 4 && heights.every((height) => height < 40), `${heights} at ${each}`);
      assert.ok((await paintedHeights(page.locator(".frames"), "render")).filter(Boolean).length > each * 0.7);
    }
  }
}

export async function complete(page) {
  assert.doesNotMatch(await page.textContent("#thinned"), /To stay small/);
  await follow(page, "frame=226");
  assert.match(await page.textContent("#frame h2"), /Frame 226:.* 400 events/);
  await page.locator("#frame").getByRole("button", { name: "target" }).press("Enter");
  assert.equal(await focused(page), "target");
  const sizes = (await cells(page, "#frame")).map((row) => Number(/ ([\d,]+)$/.exec(row[2])[1].replace(",", "")));
  assert.ok(sizes[0] < 1000 && sizes.at(-1) > 10000 && sizes.every((size, i) => i === 0 || size >= sizes[i - 1]), `${sizes}`);
  await press(page, "Wider");
  assert.equal(await focused(page), "Wider");
}

export async function thinned(page) {
  assert.match(await page.textContent("#thinned"), /events of [\d,]+ of 100,000 frames/);
  assert.ok((await paintedHeights(page.locator(".frames"), "soft")).some(Boolean));
  await press(page, "99850");
  assert.match(await page.textContent("#frame h2"), /Frame 99850:.* 4 events/);
  await page.locator(".frames").press("Home");
  await page.locator(".frames").press("ArrowRight");
  assert.match(await page.textContent("#frame"), /^Frame 1:.*leaves out this frame's calls/);
  await press(page, /is the nearest/);
  assert.match(await page.textContent("#frame h2"), /4 events/);
}

export async function foreign(page) {
  await press(page, /renderdoc.json/);
  assert.match(await page.textContent("#frame h2"), /4 events/);
}

export async function play(page) {
  const { finding, frameTime } = JSON.parse(readFileSync("summary.json"));
  const text = await page.innerText("main");
  assert.ok(text.includes(finding.frames), text);
  for (const ms of [frameTime.medianMs, frameTime.p99Ms]) assert.ok(text.includes(ms.toFixed(2)), `${ms} in ${text}`);
}

export async function finding(page) {
  const wanted = sentencesOf(JSON.parse(readFileSync("summary.json")).finding);
  assert.equal((await sentencesOn(page.locator("main > :first-child .finding"))).slice(0, wanted.length), wanted);
}
