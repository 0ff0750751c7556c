// Drives a page made from the samples of page.c: node page.js SCRIPT FILE

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const scripts = {
  async use(page) {
    await page.getByRole("button", { name: "r.gz" }).click();
    assert.match(await page.textContent("h1"), /<\/script><img src=x onerror=alert\(1\)>/);
    assert.match(await page.textContent("#verdict"), /CPU-bound.*water · bbbb/);
    assert.equal(await page.textContent(".shown"), "0–299");

    const box = await page.locator(".frames").boundingBox();
    const y = box.y + box.height / 2;
    await page.mouse.move(box.x + box.width * 0.3, y);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width * 0.4, y, { steps: 4 });
    await page.mouse.up();
    const [from, to] = (await page.textContent(".shown")).split("–").map(Number);
    assert.ok(from > 60 && to < 130, `zoomed to ${from}-${to}`);

    const picked = async () => Number(/Frame (\d+)/.exec(await page.textContent("#frame h2"))[1]);
    await page.mouse.click(box.x + box.width / 2, y);
    const frame = await picked();
    assert.ok(frame > from && frame < to);
    assert.deepEqual(await page.locator("#frame .slice:not(.call)").allTextContents(), ["pass", "window 8x8", "scene", "sky"]);
    await page.locator(".frames").press("ArrowRight");
    assert.equal(await picked(), frame + 1);
    await page.locator(".frames").press("0");
    assert.equal(await page.textContent(".shown"), "0–299");
    await page.locator(".timeline").press("ArrowLeft");
    assert.match(await page.textContent("#event"), /glDrawArrays.*<img src=x/s);
    await page.getByRole("button", { name: "150", exact: true }).click();
    assert.equal(await picked(), 150);

    const names = () => page.locator("#ranking tbody td:first-child").allTextContents();
    await page.getByRole("button", { name: "group", exact: true }).click();
    assert.deepEqual(await names(), ["scene", "scene/sky", "(none)"]);
    await page.locator("#ranking").getByRole("button", { name: "ms a frame" }).click({ clickCount: 2 });
    assert.deepEqual(await names(), ["(none)", "scene/sky", "scene"]);
    await page.getByRole("searchbox").fill("SKY");
    assert.deepEqual(await names(), ["scene/sky"]);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.click("#theme");
    assert.notEqual(await background(), light);
    assert.equal(await page.locator("img").count(), 0);
    await page.getByRole("button", { name: "renderdoc.json" }).click();
    assert.match(await page.textContent("#frame h2"), /4 events/);
  },

  async compare(page) {
    assert.match(await page.textContent("h1"), /: regression$/);
    assert.match(await page.textContent("main"), /water · bbbb4.00\D*6.00\D*\+50.0%/);
    assert.equal(await page.locator(".frames canvas:first-child").count(), 2);
  },

  async history(page) {
    assert.match(await page.textContent("tbody"), /step in GPU total\+\d.*commit=c199.*commit=c200/);
    assert.equal(await page.locator(".chart canvas:first-child").count(), 2);
  },

  async thinned(page) {
    assert.match(await page.textContent("#thinned"), /events of [\d,]+ of 100,000 frames/);
    await page.getByRole("button", { name: "99850", exact: true }).click();
    assert.match(await page.textContent("#frame h2"), /Frame 99850:/);
    await page.locator(".frames").press("Home");
    assert.match(await page.textContent("#frame"), /frame 0 were thinned out/);
  },
};

const [script, file] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, colorScheme: "light" });
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("dialog", (dialog) => problems.push(`dialog ${dialog.message()}`));
  page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
  const start = performance.now();
  await page.goto(pathToFileURL(file).href);
  assert.deepEqual(problems, []);
  await page.waitForSelector("h1");
  console.log(`opened in ${Math.round(performance.now() - start)} ms`);
  await scripts[script](page);
  assert.deepEqual(problems, []);
} finally {
  await browser.close();
}
