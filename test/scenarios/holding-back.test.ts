import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import {
  BROKEN,
  commitOn,
  doneTasks,
  gateSection,
  gateTarget,
  goodFile,
  goodTasks,
  namesIn,
} from "../support/shipping.ts";

test("reviewed work lands with the fix for its finding, or not at all", async ({
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a", "other"));
  await repo.add("review", "--reviews", "a");
  await repo.add("fix", "--blocks", "review");
  await repo.finish("fix", { "fix.js": BROKEN });
  await repo.with({ MU_AGENT_NAME: "reviewer" }).mu("task close review");

  expect((await repo.mu("land a")).held).toEqual([
    { name: "a", reason: "needs its fix fix to land with it" },
  ]);
  const { json } = await repo.attempt("land");
  expect([json.landed, namesIn(json.ejected), namesIn(json.held)]).toEqual([
    ["other"],
    ["fix"],
    ["a"],
  ]);
  expect(await remote.files("main")).not.toContain("a.js");

  await repo.finish("fix", goodFile("fix"));
  expect((await repo.mu("land --max 1")).landed).toEqual(["a", "fix"]);
});

test("a rejected task's commits do not land inside another task", async ({ repo, remote }) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("one"));
  await repo.add("two");
  const head = await commitOn(repo, (await repo.task("one")).commits[0], goodFile("two"));
  await repo.mu("task close two --commits", `main..${head}`);
  await repo.add("review", "--reviews", "one");
  await repo.mu("task close review --as rejected --why no");

  expect((await repo.mu("land")).held).toMatchObject([
    { name: "two", reason: expect.stringContaining("built on one") },
  ]);
  expect(await remote.files("main")).not.toContain("one.js");
});

test("opening done work, or asking for its review, stops a land in another clone", async ({
  world,
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a", "b"));
  await repo.mu("sync origin");
  const other = await world.clone(remote, "other");
  await other.mu("sync origin");

  await other.mu("task open a");
  await other.add("review", "--reviews", "b");

  expect(await repo.mu("land")).toMatchObject({ landed: [], held: [{ name: "b" }] });
});

test("a machine that breaks during a land gets no task blamed", async ({ repo, remote: _ }) => {
  const breaksAtFourthRun = gateSection(
    "test",
    "echo >> ~/runs && test $(wc -l < ~/runs) -lt 4 && sh check.sh",
  );
  await gateTarget(repo, breaksAtFourthRun);
  await doneTasks(repo, { ...goodTasks("c", "d", "e"), f: { "f.js": BROKEN } });

  expect((await repo.attempt("land")).json).toMatchObject({
    landed: [],
    ejected: [],
    stopped: { cause: "red_target" },
  });
});

test("a squashed branch counts as landed even once its files are edited", async ({
  world,
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  await repo.mu("land --branch pr");
  const host = await world.clone(remote, "host");
  await host.git("merge --squash origin/pr");
  await host.git("commit --quiet -m", "Pull request 2");
  await host.commit({ "a.js": "edited later\n" });
  await host.git("push --quiet");

  expect((await repo.mu("land")).landed).toEqual(["a"]);
});

test("withdrawing work that is on a branch says that the branch still has it", async ({
  repo,
  remote: _,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  await repo.mu("land --branch pr");

  expect((await repo.run("task open a")).stderr).toContain("a is on branch pr");
});

test("a mirror push does not take a private plan to the code's remote", async ({
  world,
  repo,
  remote,
}) => {
  await world.git("init --quiet --bare private.git");
  await repo.git("remote add private ../private.git");
  await repo.mu("init --remote private");

  expect((await repo.tryGit("push --mirror origin")).stderr).toContain("shared only with private");
  expect(await remote.git("for-each-ref refs/mu")).toBe("");
});
