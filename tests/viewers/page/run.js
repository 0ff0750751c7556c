// Scripts for the page of one run. page.c makes their reports.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { address, cells, drag, follow, openFrame, paintedHeights, pointOfBar, press } from "./steps.js";

const FRAMES = 300;

export async function frames(page) {
  const chart = page.locator(".frames");
  assert.match(await page.textContent("h1"), /<\/script><img src=x onerror=alert\(1\)>/);
  assert.match(await page.textContent("#verdict"), /CPU-bound.*water · bbbb/);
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
  await drag(page, page.locator(".frames"), 100, 199, FRAMES);
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("+");
  await press(page, "group");
  await page.locator("#ranking").getByRole("button", { name: "ms a frame" }).click({ clickCount: 2 });
  await page.getByRole("searchbox").pressSequentially("SCENE");
  const before = await state();
  assert.deepEqual(before.slice(1), ["76–125", "Frames 100–199", "SCENE", ["scene/sky", "scene"]]);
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

/* The sky is drawn only in frames 200 to 249, and costs most in 222. */
export async function rows(page) {
  await page.locator("#ranking tbody tr", { hasText: "aaaa" }).locator("td").last().click();
  const marks = await paintedHeights(page.locator(".frames"), "text");
  const [from, to] = [marks.findIndex(Boolean), marks.findLastIndex(Boolean)].map((x) => FRAMES * (x - 70) / (marks.length - 75));
  assert.ok(Math.abs(from - 200) < 2 && Math.abs(to - 250) < 2, `${from} to ${to}`);
  assert.ok((await paintedHeights(page.locator("#item"), "accent")).some(Boolean));
  await page.reload();
  await press(page, /^Worst frame/);
  assert.equal(await openFrame(page), 222);
}

/* On a real report, with estimates and stacks. */
export async function ranges(page) {
  const summary = (range, key) => JSON.parse(execSync(`glprof summary --json --top 0 --by ${key} --frames ${range} r.gz`));
  const near = (text, value) => assert.ok(Math.abs(parseFloat(text.replace("~", "")) - value) <= 0.051, `${text} for ${value}`);
  await drag(page, page.locator(".frames"), 49, 151, 200);
  assert.equal(address(page).frames, "50-149");
  const wanted = summary("50-149", "program");
  const shown = await cells(page, "#ranking");
  assert.ok(shown.length > 20 && wanted.items[0].estimatedShare > 0);
  shown.forEach(([name, mean], i) => {
    assert.ok(name.includes(wanted.items[i].name));
    near(mean, wanted.items[i].meanMs);
  });
  const [fps, , median, , gpu, hitches] = await page.locator("#figures b").allTextContents();
  [[fps, wanted.frameTime.fps], [median, wanted.frameTime.medianMs], [gpu, wanted.gpuTime.meanMs], [hitches, wanted.hitchCount],
    [(await cells(page, "#spread"))[1][1], wanted.categories.render.meanMs], [(await cells(page, "#cpu"))[0][1], wanted.cpu.owners[0].meanMs]].forEach(([text, value]) => near(text, value));
  near(/~([\d.]+) ms/.exec(await page.locator("#cpu .flame button").first().getAttribute("title"))[1], wanted.cpu.meanMs);

  const [run] = JSON.parse(await page.textContent("#data")).runs;
  const offset = page.viewportSize().width % 7 + Number(await page.evaluate(() => document.documentElement.dataset.theme === "dark"));
  for (const range of run.ranges.filter((_, i) => i % 97 === offset)) {
    for (const key of ["program", "function"]) {
      const { items, frameTime } = summary(`${range.first}-${range.last}`, key);
      const { rows: found } = range.tables[key];
      assert.deepEqual(range.frameTime, frameTime);
      assert.deepEqual(found.map(([id, ...values]) => [run.items[id].name, ...values]),
        items.slice(0, found.length).map((item) => [item.name, ...run.columns.flatMap((column) => (column in item ? [item[column]] : []))]));
    }
  }
  await follow(page, "frames=51-148");
  assert.match(await page.textContent("#selection"), /Frames 50–149.*nearest range.*--frames 51-148/);
  await follow(page, "frames=5000-6000");
  assert.match(await page.textContent("#selection"), /names no frames of this run, which has 0–/);
  await page.locator("#cpu .flame").getByRole("button", { name: "main", exact: true }).click();
  assert.deepEqual((await page.locator("#cpu .flame button").allTextContents()).slice(0, 2), ["all threads", "main"]);
}

export async function complete(page) {
  assert.doesNotMatch(await page.textContent("#thinned"), /To stay small/);
  await follow(page, "frame=226");
  assert.match(await page.textContent("#frame h2"), /Frame 226:.* 400 events/);
}

export async function thinned(page) {
  assert.match(await page.textContent("#thinned"), /events of [\d,]+ of 100,000 frames.*in steps of \d/);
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
  const { finding, frameTime } = JSON.parse(execSync("cat summary.json").toString());
  const text = await page.innerText("main");
  assert.ok(text.includes(finding.frames), text);
  for (const ms of [frameTime.medianMs, frameTime.p99Ms]) assert.ok(text.includes(ms.toFixed(2)), `${ms} in ${text}`);
}
