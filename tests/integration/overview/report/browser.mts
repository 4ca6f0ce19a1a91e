// Opens a page in a headless browser, takes the steps that come as JSON on stdin, and prints what it
// saw. The arguments are `chromium` or `firefox`, and the page's path.

import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { startChromium } from "./chromium.mjs";
import type { Key } from "./driver.mjs";
import { startFirefox } from "./firefox.mjs";

type Step =
  | { ask: string }
  | { act: string }
  | { until: string }
  | { visit: string }
  | { type: string }
  | { press: Key }
  | { screen: [width: number, height: number] }
  | { scheme: "light" | "dark" }
  | { screenshot: string };

/** How often a condition is checked, 50 ms apart, before the test fails. */
const MAX_CHECKS = 600;
/** By the second frame, the events that a step caused have been handled. */
const TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))";

const [name, page] = process.argv.slice(2);
const steps: Step[] = JSON.parse(readFileSync(0, "utf8"));
const browser = await (name === "firefox" ? startFirefox() : startChromium());
const answers: unknown[] = [];

/** Waits until an expression is true. It may throw meanwhile, as it does while a page loads. */
async function until(expression: string): Promise<void> {
  for (let check = 0; check < MAX_CHECKS; check++) {
    if (await browser.evaluate(`(async () => Boolean(await (${expression})))()`).catch(() => false)) return;
    await sleep(50);
  }
  throw new Error(`this never became true: ${expression}`);
}

async function take(step: Step): Promise<void> {
  if ("ask" in step) answers.push(await browser.evaluate(step.ask));
  else if ("act" in step) await browser.evaluate(`void setTimeout(() => { ${step.act} })`);
  else if ("until" in step) await until(step.until);
  else if ("visit" in step) await browser.visit(step.visit);
  else if ("type" in step) await browser.type(step.type);
  else if ("press" in step) await browser.press(step.press);
  else if ("screen" in step) await browser.resize(...step.screen);
  else if ("scheme" in step) await browser.preferScheme(step.scheme);
  else writeFileSync(step.screenshot, await browser.screenshot(), "base64");
  await until(TWO_FRAMES);
}

try {
  await browser.visit(pathToFileURL(page).href);
  for (const step of steps) await take(step);
  console.log(JSON.stringify({ answers, complaints: browser.complaints, requests: browser.requests }));
} finally {
  await browser.quit();
}
