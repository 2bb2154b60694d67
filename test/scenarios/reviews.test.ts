import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import {
  BROKEN,
  commitOn,
  doneTasks,
  duringGate,
  gateTarget,
  goodFile,
  goodTasks,
  MUCONFIG,
  namesIn,
  review,
  trailersOn,
} from "../support/shipping.ts";

test("stacked work never lands without its footing, and is picked onto the reworked one", async ({
  repo,
}) => {
  await gateTarget(repo);
  await repo.add("a");
  await repo.add("b", "-b", "a");
  await repo.finish("a", { "a.js": BROKEN });
  const workspace = await repo.claim("b");
  expect(workspace.read("a.js")).toBe(BROKEN);
  await workspace.commit(goodFile("b"));
  await repo.mu("task close b");

  expect((await repo.mu("land b")).held).toEqual([{ name: "b", reason: "needs a to land first" }]);
  const { json } = await repo.attempt("land");
  expect([json.landed, namesIn(json.ejected), namesIn(json.held)]).toEqual([[], ["a"], ["b"]]);
  expect((await repo.mu("land")).held[0].reason).toContain("is built on a");

  const rework = await repo.claim("a");
  rework.write(goodFile("a"));
  await rework.git("commit -qa --amend --no-edit");
  await repo.mu("task close a");
  expect((await repo.mu("land")).landed).toEqual(["a", "b"]);
  expect(await repo.git("log -p main")).not.toContain(`+${BROKEN}`);
});

test("a range that reaches into replaced work does not bring that along", async ({ repo }) => {
  await gateTarget(repo);
  await doneTasks(repo, { a: goodFile("replaced") });
  await repo.add("b", "-b", "a");
  const top = await commitOn(repo, (await repo.task("a")).commits[0], goodFile("b"));
  await repo.mu("task close b --commits", `main..${top}`);
  await repo.mu("task open a");
  await repo.mu("task close a --commits", await commitOn(repo, "main", goodFile("a")));

  expect((await repo.mu("land")).landed).toEqual(["a", "b"]);
  expect(await repo.files()).not.toContain("replaced.js");
});

test("work built on a task that was dropped is held; on one that landed and was deleted, it lands", async ({
  repo,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("dropped", "kept"));
  for (const under of ["dropped", "kept"]) {
    await repo.add(`on-${under}`, "-b", under);
    await repo.finish(`on-${under}`, goodFile(`on-${under}`));
  }
  await repo.mu("land kept");
  await repo.mu("task delete kept --yes");
  await repo.mu("task delete dropped --yes");

  const { landed, held } = await repo.mu("land");

  expect(landed).toEqual(["on-kept"]);
  expect(held).toEqual([{ name: "on-dropped", reason: expect.stringContaining("a deleted task") }]);
});

test("a required review holds the work, and a second one sees only what changed", async ({
  repo,
}) => {
  await gateTarget(repo, `${MUCONFIG}[mu]\nreview = required\n`);
  await repo.git("config mu.review optional");
  await repo.add("parser");
  await repo.finish("parser", { "parser.js": "first\n", "judged.js": "fine\n" });

  expect((await repo.mu("land")).held).toEqual([
    { name: "parser", reason: "waits for review parser-review" },
  ]);
  const author = repo.with({ MU_AGENT_NAME: "worker" });
  for (const verb of ["claim", "close"]) {
    expect((await author.attempt("task", verb, "parser-review")).error.error).toBe("own_review");
  }
  await review(repo, "parser-review", "--as", "rejected", "--why", "Too slow");
  await repo.commit(goodFile("meanwhile"));
  await repo.finish("parser", { "parser.js": "second\n" });
  await repo.mu("task claim parser-review --for reviewer");

  const files = ({ diff }) => diff.match(/(?<=^\+\+\+ b\/).*/gm);
  expect(files(await repo.mu("task diff parser-review"))).toEqual(["parser.js"]);
  expect(files(await repo.mu("task diff parser-review --all"))).toEqual(["judged.js", "parser.js"]);
  await repo.mu("task close parser-review");
  expect((await repo.mu("land")).landed).toEqual(["parser"]);
});

test("work that was closed before reviews were required gets one from land", async ({ repo }) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("old"));
  await repo.git("config mu.review required");

  expect((await repo.mu("land --dry-run")).held).toEqual([
    { name: "old", reason: "needs a review" },
  ]);
  expect((await repo.mu("land")).landed).toEqual([]);
  await repo.mu("task close old-review --as wontfix --why", "No time");
  expect((await repo.mu("land")).held[0].reason).toContain("CLOSED/wontfix");
});

test("a finding blocks its review, starts from the code, and lands with it", async ({ repo }) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("parser"));
  await repo.add("look", "--reviews", "parser");
  await repo.mu("task claim look --for reviewer");
  await repo.add("crash", "--triage", "--blocks", "look");
  await repo.mu("task close look");

  expect((await repo.mu("land")).held[0].reason).toContain("open findings: crash");
  await repo.mu("task accept crash");
  await repo.finish("crash", { "parser.js": "parser\nmended\n" });
  expect((await repo.mu("land")).landed).toEqual(["parser", "crash"]);
});

test("an approval of an earlier head does not count", async ({ repo }) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  await repo.add("look", "--reviews", "a");
  await repo.mu("task claim look --for reviewer");
  await repo.mu("task open a");
  await repo.finish("a", { "a.js": "unseen\n" });
  await repo.mu("task close look");

  expect((await repo.mu("land")).landed).toEqual([]);
  expect((await repo.task("look")).substate).toBe("todo");
});

test("a rejection that another clone makes during the gate keeps the work out", async ({
  world,
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a", "b"));
  await repo.mu("sync origin");
  const other = await world.clone(remote, "other");
  await other.mu("sync origin");
  await other.add("look", "--reviews", "a");
  duringGate(repo, `cd ${other.path} && git mu task close look --as rejected --why No`);

  expect((await repo.mu("land")).landed).toEqual(["b"]);
  expect(await trailersOn(remote)).toEqual(["b"]);
});

test("with the plan's remote out of reach, land refuses rather than miss a rejection", async ({
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  await repo.git("config mu.remote", `${remote.path}-gone`);

  expect((await repo.attempt("land")).exitCode).toBe(9);
  expect(await trailersOn(remote)).toEqual([]);
});
