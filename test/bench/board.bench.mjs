import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { CHROMIUM, startBoard, startBrowser } from "../support/board.mjs";
import { range } from "../support/world.mjs";
import { randomGraph, repositoryWith } from "./plans.mjs";
import { median, printTable } from "./timing.mjs";

const SIZES = [30, 10_000];
const RUNS = 21;
const TARGET_MS = 200;

/** In the page: gives the time of the first frame after a task is drawn as running. */
function whenRunning(name) {
  window.shown = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(`.card[data-task="${name}"][data-stage=running]`)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    });
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
  });
}

/** From the move of the ref until Chromium has painted the change. */
export default async function board(world) {
  if (!CHROMIUM) return console.log("Skipped: it needs chromium on the path.");
  const browser = await startBrowser();
  const rows = [];
  for (const size of SIZES) {
    const repo = await repositoryWith(world, `plan-${size}`, randomGraph(size));
    const { url, stop } = await startBoard(repo);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const opened = Date.now();
    await page.goto(url);
    await page.locator(".card").first().waitFor();
    const firstMs = Date.now() - opened;

    const times = [];
    for (const _ of range(RUNS)) {
      const [name] = await repo.names("task next");
      await page.evaluate(whenRunning, name);
      await delay(300);
      await repo.mu("task claim", name, "--for", "worker");
      const shown = await page.evaluate(() => window.shown);
      // Git writes the ref's file just before it renames it into place.
      times.push(shown - statSync(join(repo.path, ".git/refs/mu/ws/app")).mtimeMs);
      await repo.mu("task close", name);
    }
    const cell = (ms) => `${ms.toFixed(0)} ms${ms > TARGET_MS ? " over" : ""}`;
    rows.push([
      size.toLocaleString("en"),
      `${firstMs} ms`,
      cell(median(times)),
      cell(Math.max(...times)),
    ]);
    await page.close();
    await stop();
  }
  await browser.close();
  printTable(["Tasks", "Page opens", "A claim shows, median", `Slowest of ${RUNS}`], rows);
}
