// Drives a page that a test has made, in both themes: node page.js SCRIPT FILE
// With SCREENSHOTS naming a folder, it leaves a picture of each there.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import * as costs from "./page/costs.js";
import * as others from "./page/others.js";
import * as run from "./page/run.js";
import { overflowingCells } from "./page/steps.js";

const [script, file] = process.argv.slice(2);
// 900 pixels leave the least room. The scripts that look at most of the layout also get a wide window.
const LOOKS = script === "finding" ? [[900, "light"]] : [[900, "light"], [900, "dark"], ...(["frames", "compare"].includes(script) ? [[1400, "light"]] : [])];

const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
try {
  for (const [width, colorScheme] of LOOKS) {
    const page = await browser.newPage({ viewport: { width, height: 900 }, colorScheme });
    const problems = [];
    page.on("console", (message) => problems.push(message.text()));
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("dialog", (dialog) => problems.push(`dialog ${dialog.message()}`));
    page.on("request", (request) => request.isNavigationRequest() || request.url().startsWith("data:") || problems.push(request.url()));
    await page.goto(pathToFileURL(file).href);
    assert.deepEqual(problems, []);
    await page.waitForSelector("h1");
    await { ...run, ...costs, ...others }[script](page);
    assert.deepEqual(problems, []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    assert.deepEqual(await overflowingCells(page), []);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${script}-${width}-${colorScheme}.png`, fullPage: true });
    await page.close();
  }
} finally {
  await browser.close();
}
