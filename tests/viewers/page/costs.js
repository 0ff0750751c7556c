// Scripts for what the page adds up itself: ranges, and an item's cost over time.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { address, cells, drag, focused, follow, isInView, openFrame, paintedHeights, pointOfBar, press, summaryOf } from "./steps.js";

const numberIn = (text) => parseFloat(text.replace(/[~,]/g, ""));
const near = (text, value, margin = 0.051) => assert.ok(Math.abs(numberIn(text) - value) <= margin, `${text} for ${value}`);
const rowOf = async (page, name) => (await cells(page, "#ranking")).find(([text]) => text.includes(name));

/* The figures of any range are those of the command. Its report has a menu, estimates and hitches. */
export async function ranges(page) {
  for (const range of ["1237-1911", "1003-1040", "17-333"]) {
    const wanted = summaryOf(`--frames ${range} r.gz`);
    await follow(page, `frames=${range}`);
    assert.equal(await page.textContent("#selection b"), `Frames ${range.replace("-", "–")}`);
    const { frameTime: { fps, onePercentLowFps, medianMs, p99Ms }, gpuTime } = wanted;
    const tiles = await page.locator("#figures b").allTextContents();
    [fps, onePercentLowFps, medianMs, p99Ms, gpuTime.meanMs].forEach((value, i) => near(tiles[i], value, i < 2 ? 0.05 + value / 2000 : 0.007));
    near((await cells(page, "#spread"))[1][3], wanted.categories.render.p95Ms, 0.007);
    const [first, last] = range.split("-").map(Number);
    const marked = summaryOf(`--top 0 ${first < 1003 ? "--frames all" : ""} r.gz`).hitches.map(({ frame }) => frame).filter((frame) => frame >= first && frame <= last);
    assert.deepEqual([numberIn(tiles[5]), (await cells(page, "#hitches")).map(([frame]) => Number(frame))], [marked.length, marked]);
  }
  await follow(page, "frames=5000-6000");
  assert.match(await page.textContent("#selection"), /names no frames of this run, which has 0–/);
}

/* Estimates from a GPU. Play is frames 38 to 3435. */
export async function parts(page) {
  const top = summaryOf("--by program --top 3 r.gz").items;
  const sums = top.map(() => 0);
  for (const [first, last] of [[38, 1202], [1203, 2010], [2011, 3435]]) {
    await follow(page, `frames=${first}-${last}`);
    const rows = await cells(page, "#ranking");
    const alone = summaryOf(`--by program --top 0 --frames ${first}-${last} r.gz`).items;
    top.forEach(({ name }, i) => {
      const mean = numberIn(rows.find(([text]) => text.includes(name))[1]);
      const { lowMs, highMs } = alone.find((item) => item.name === name);
      assert.ok(mean > 0.9 * lowMs && mean < 1.1 * highMs, `${name}: ${mean}, not ${lowMs} to ${highMs}`);
      sums[i] += mean * (last - first + 1) / 3398;
    });
    assert.ok(rows.some(([, mean]) => mean === "not timed"));
  }
  top.forEach(({ meanMs }, i) => near(String(sums[i]), meanMs, 0.001));

  await follow(page, `item=${encodeURIComponent(top[1].name)}`);
  assert.ok(await isInView(page, "#item h3"));
  const [, costliest] = /at ([\d.]+) ms/.exec(await page.getByRole("button", { name: /^Costliest in/ }).textContent());
  assert.ok(costliest > top[1].meanMs);
  await press(page, /^Costliest in/);
  near((await rowOf(page, top[1].name))[1], Number(costliest), 0.0011);
}

/* Each event holds 0.3 ms of its own timing. The sky is drawn only in frames 200 to 249, and costs
 * most in 222; it is merged with the water in frames 240 to 249. */
export async function rows(page) {
  const row = page.locator("#ranking tbody tr", { hasText: "aaaa" });
  await row.getByRole("button").press("Enter");
  assert.deepEqual([await focused(page), await isInView(page, "#item .chart")], ["item", true]);
  const marks = await paintedHeights(page.locator(".frames"), "text");
  const [from, to] = [marks.findIndex(Boolean), marks.findLastIndex(Boolean)].map((x) => 300 * (x - 66) / (marks.length - 71));
  assert.ok(Math.abs(from - 200) < 2 && Math.abs(to - 240) < 2, `${from} to ${to}`);
  assert.match(await page.textContent("#item"), /In the gaps it was not timed/);
  await page.keyboard.press("Escape");
  assert.match(await focused(page), /aaaa/);

  await row.locator("td").last().click();
  await page.reload();
  const [, worst] = /, ([\d.]+) ms/.exec(await page.getByRole("button", { name: /^Worst frame/ }).textContent());
  await press(page, /^Worst frame/);
  assert.deepEqual([await openFrame(page), await focused(page)], [222, "frame"]);
  const [{ meanMs }] = summaryOf("--by program --frames 222-222 r.gz").items.filter(({ name }) => name === "aaaa");
  assert.ok(meanMs < 2.8);
  near(worst, meanMs, 0.006);
  near((await cells(page, "#frame")).find((cell) => cell.includes("aaaa")).at(-2), meanMs, 0.006);

  await follow(page, "frames=207-231");
  near((await rowOf(page, "aaaa"))[1], summaryOf("--by program --frames 207-231 r.gz").items.find(({ name }) => name === "aaaa").meanMs, 0.006);
  await follow(page, "frames=241-248&frame=245&call=1");
  assert.equal((await rowOf(page, "aaaa"))[1], "not timed");
  assert.match(await page.textContent("#merged"), /merged 452 of this frame's calls into 1 event/);
  assert.match(await page.textContent("#event"), /^452 merged calls: .* The first is glDrawArrays\(\); they differ in program/);
}

/* A stripped game whose garbage collector stutters, with stacks. */
export async function hitches(page) {
  const wanted = summaryOf("--top 0 r.gz");
  await press(page, "Hitches");
  assert.equal(await focused(page), "Hitches");
  near(await page.locator("#figures b").first().textContent(), 1000 * wanted.hitchCount / wanted.hitches.reduce((sum, { frameMs }) => sum + frameMs, 0));
  await press(page, "function");
  await page.getByRole("searchbox").fill("luajit LUA_GC");
  const [[, , , inHitches]] = await cells(page, "#ranking");
  await press(page, /^lua_gc/);
  assert.match(await page.textContent("#item"), new RegExp(`selected frames, ${inHitches.slice(1)} ms`));
  await press(page, "Play");
  assert.match(await page.textContent("#item"), /Costliest in \d+–\d+, at 0\.[2-9]/);
  assert.ok(numberIn(inHitches) > 10 * numberIn((await cells(page, "#ranking"))[0].at(-2)));

  await press(page, "frame 179");
  const [, said] = /about (\d+) ms in lua_gc/.exec(await page.textContent("#cause"));
  near(/~([\d.]+) ms/.exec(await page.locator("#frame .flame [title^=lua_gc]").getAttribute("title"))[1], Number(said), 0.5);

  await follow(page, "frames=211-777&table=function");
  const range = summaryOf("--by function --frames 211-777 r.gz");
  near((await cells(page, "#cpu"))[0][1], range.cpu.owners[0].meanMs, 0.1);
  near((await rowOf(page, range.items[1].name))[1], range.items[1].meanMs, 0.02);
  await page.locator("#cpu .flame").getByRole("button", { name: "main", exact: true }).press("Enter");
  assert.deepEqual([(await page.locator("#cpu .flame button").allTextContents()).slice(0, 2), await focused(page)], [["all threads", "main"], "main"]);
}

/* Far more frames than pixels; every 997th from 150 on is a hitch. */
export async function markers(page) {
  const chart = page.locator(".frames");
  for (let frame = 150; frame < 14000; frame += 997) {
    const [x] = await pointOfBar(chart, frame, 14000);
    await page.mouse.click(x + frame % 7 - 3, (await chart.boundingBox()).y + 8);
    assert.deepEqual([await openFrame(page), await isInView(page, "#cause")], [frame, true]);
  }
  await page.keyboard.press("p");
  assert.equal(await openFrame(page), 12114);
  await drag(page, chart, 1000, 3000, 14000);
  const [first, last] = address(page).frames.split("-").map(Number);
  assert.ok(Math.abs(first - 1000) < 20 && Math.abs(last - 3000) < 20, `${first}-${last}`);
  assert.match(await page.textContent("#figures"), /2hitches in/);
}

/* A demo that is red until the mark "play" at frame 100, and green from then on. */
export async function scenes(page) {
  const colours = await page.locator(".film img").evaluateAll((images) => images.map((image) => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(image, 0, 0);
    return pen.getImageData(0, 0, 1, 1).data[0] > 0 ? "red" : "green";
  }));
  assert.deepEqual(colours, ["red", "red", "red", "green", "green", "green", "green", "green", "green"]);
  const [x] = await pointOfBar(page.locator(".frames"), 220, 300);
  assert.ok(Math.abs((await page.locator(".marks").getByText("boss").boundingBox()).x - x) < 4);
  await page.locator(".marks").getByText("play").press("Enter");
  assert.equal(address(page).frames, "100-219");
  await page.locator(".film button").first().press("Enter");
  assert.match(await page.textContent("#frame"), /^Frame 1\d\d:.*This frame/s);
  assert.deepEqual(["", "--no-content"].map((option) => execSync(`glprof html ${option} r.gz 2> /dev/null`).includes('"url":"data:')), [true, false]);
}
