import { afterAll, expect } from "vitest";
import { randomGraph, repositoryWith } from "../bench/plans.mjs";
import { CHROMIUM, startBrowser } from "../support/board.mjs";
import { test as base } from "../support/board-fixtures.ts";
import { needs } from "../support/fixtures.ts";
import { BROKEN, doneTasks, gateTarget, goodFile } from "../support/shipping.ts";

let browser: ReturnType<typeof startBrowser> | undefined;
afterAll(async () => (await browser)?.close());

/** Adds `open`, which shows a repository's board. A page error or a request elsewhere fails the test. */
const test = base.extend({
  open: async ({ serve, task, skip, onTestFinished }, use) => {
    needs({ task, skip }, CHROMIUM, "chromium on the path");
    browser ??= startBrowser();
    const context = await (await browser).newContext({ viewport: { width: 1440, height: 900 } });
    context.setDefaultTimeout(60_000);
    const problems = [];
    // A failure in a fixture's own teardown would leave the boards running.
    onTestFinished(() => expect(problems).toEqual([]));
    await use(async (repo, ...flags) => {
      const [board, page] = await Promise.all([serve(repo, ...flags), context.newPage()]);
      page.on("pageerror", (error) => problems.push(error.message));
      page.on(
        "console",
        (line) => /Policy|Trusted/.test(line.text()) && problems.push(line.text()),
      );
      page.on("request", (request) => {
        const isOurs = request.url().startsWith(board.url.split("#")[0]);
        if (!isOurs || request.headers().referer) problems.push(request.url());
      });
      await page.goto(board.url);
      await page.getByRole("region", { name: "Task graph" }).waitFor();
      return Object.assign(page, { board });
    });
    await context.close();
  },
});

const card = (page, name, stage) =>
  page.locator(`.card[data-task="${name}"]${stage ? `[data-stage=${stage}]` : ""}`);
const shows = (page, label, text) =>
  page.getByLabel(label, { exact: true }).filter({ hasText: text }).waitFor();
const focused = (page) => page.evaluate(() => document.activeElement.dataset.task);

test("a task is followed from its plan to its landing, with no reload", async ({
  repo,
  remote,
  open,
}) => {
  await gateTarget(repo);
  const page = await open(repo);
  await shows(page, "Task graph", "No tasks yet");
  await page.evaluate(() => Object.assign(window, { isFirstLoad: true }));

  await repo.add("parser");
  await card(page, "parser", "ready").waitFor();
  await repo.add("check", "--reviews", "parser");
  await card(page, "check", "blocked").waitFor();
  await shows(page, "Task graph", "Critical path: 2 tasks");

  const workspace = await repo.claim("parser", "worker-1");
  await card(page, "parser", "running").waitFor();
  await shows(page, "Crew", /worker-1\s*parser/);
  await workspace.commit(goodFile("parser"));
  await repo.mu("task close parser");
  await card(page, "parser", "held").waitFor();
  await shows(page, "Landing queue", "waits for review check");
  await page
    .locator(".lane", { hasText: "worker-1" })
    .getByTitle(/^parser: done/)
    .waitFor();

  await repo.mu("task claim check --for reviewer");
  await repo.mu("task close check");
  await card(page, "parser", "queued").waitFor();
  await repo.mu("land");
  await card(page, "parser", "landed").waitFor();
  await shows(page, "Gates", /test\s*passed\s*\d/);
  expect(await remote.files("main")).toContain("parser.js");

  await repo.commit({ "broken.js": BROKEN });
  await repo.attempt("gate run");
  await shows(page, "Gates", /test\s*failed/);
  expect(await page.evaluate(() => window.isFirstLoad)).toBe(true);

  await page.board.stop();
  await page.getByRole("alert").filter({ hasText: "has stopped" }).waitFor();
});

test("HTML in a title, a note, a path, a diff or a name stays text", async ({ repo, open }) => {
  const html = `<img src=x onerror="document.title='run'"><u>under</u>`;
  await repo.git("config user.name", "<u>Ann</u>");
  await doneTasks(repo, { constructor: { "<u>.js": `${html}\n` } });
  await repo.mu("task update constructor -t", html);
  await repo.mu("task note constructor", `A note: ${html}`);
  await repo.add("after", "-b", "constructor");
  const page = await open(repo);

  expect(await card(page, "constructor").locator(".title").textContent()).toBe(html);
  await shows(page, "Landing queue", html);
  await shows(page, "Activity", "<u>Ann</u>");
  await card(page, "constructor").click();
  for (const text of [`A note: ${html}`, `+${html}`, "<u>.js"]) await shows(page, "Task", text);
  await page.getByRole("searchbox").fill("onerror");
  await page.locator(".results", { hasText: html }).waitFor();

  expect(await page.locator("u, img[onerror]").count()).toBe(0);
  expect(await page.title()).toBe("app · git mu");
});

test("10,000 tasks are folded, and the keyboard reaches any of them", async ({ world, open }) => {
  const tasks = randomGraph(10_000);
  const page = await open(await repositoryWith(world, "large", tasks));
  await shows(page, "Task graph", "9,964 further off");
  expect(await page.locator(".card").count()).toBe(36);
  const { name, blockedBy } = tasks.findLast((task) => task.blockedBy.length === 1);
  expect(await card(page, name).count()).toBe(0);

  await page.keyboard.press("/");
  await page.keyboard.type(name);
  await page.keyboard.press("Enter");
  await shows(page, "Task graph", `Around ${name}`);
  await shows(page, "Task", `Make part ${name.slice(1)} of`);
  await page.keyboard.press("Escape");
  expect(await focused(page)).toBe(name);
  await page.keyboard.press("ArrowLeft");
  expect(await focused(page)).toBe(blockedBy[0]);
  await page.keyboard.press("Enter");
  await shows(page, "Task", `Make part ${blockedBy[0].slice(1)} of`);

  await page.getByRole("button", { name: "Critical path" }).click();
  await page
    .getByRole("status")
    .filter({ hasText: /^\d+ found/ })
    .waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.locator(".card[aria-current=true][data-critical=true][data-stage=ready]").waitFor();
});

test("an agent's state and last output are shown, and a dead one is not reaped", async ({
  crew,
  repo,
  open,
}) => {
  await repo.add("parser");
  const { pid } = await crew.spawn(repo, "worker-1");
  await repo.mu("task claim parser --for worker-1");
  const page = await open(repo);

  await crew.ask(repo, "worker-1", "$ echo '<u>All done</u>'");
  await shows(page, "worker-1", /parser.*waiting.*<u>All done<\/u>/s);
  await repo.mu("agent send worker-1", "--", "$ sleep 600");
  await shows(page, "worker-1", /busy.*scripted agent/s);
  process.kill(pid, "SIGHUP");
  await shows(page, "worker-1", "dead");

  expect(await repo.git("log -1 --format=%s refs/mu/ws/app")).toContain("claim parser");
});

test("it follows another clone, offers each workstream, and suits the dark", async ({
  world,
  repo,
  remote,
  open,
}) => {
  await repo.git("config mu.poll 0.2");
  await repo.mu("sync origin");
  const colleague = await world.clone(remote, "colleague");
  await colleague.mu("sync origin");
  const page = await open(repo, "-w", "app");

  await colleague.mu("workstream init api");
  await colleague.add("routes", "-w", "api");
  await colleague.mu("sync");
  await page.getByLabel("Workstream").selectOption("api");
  await card(page, "routes", "ready").waitFor();

  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await paper()).toBe("rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await paper()).toMatch(/^rgb\(\d\d, \d\d, \d\d\)$/);
});
