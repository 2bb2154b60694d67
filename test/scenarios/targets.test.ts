import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { doneTasks, gateTarget, goodTasks, MUCONFIG } from "../support/shipping.ts";

test("on a detached HEAD, init takes the only branch, and asks if there are more", async ({
  world,
}) => {
  const repo = await world.init("repo", "--initial-branch=develop");
  await repo.git("switch --quiet --detach");
  await repo.git("branch other");

  expect((await repo.attempt("init")).error).toMatchObject({ exitCode: 2, error: "which_target" });
  await repo.git("branch --delete other");
  expect((await repo.mu("init")).target).toBe("develop");
});

test("a target with no upstream, in a clone with a remote, is said to be local", async ({
  world,
  repo,
}) => {
  await world.git("init --quiet --bare empty.git");
  await repo.git("remote add origin ../empty.git");
  await gateTarget(repo);

  const [, advice] = /To land on origin: (.*)/.exec((await repo.run("push")).stderr);
  await repo.start("sh", ["-c", advice]);

  expect(await repo.mu("land")).toMatchObject({ target: "origin/main" });
});

test("naming a task does not take it past its pull request, and a held one says why", async ({
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  await repo.add("empty");
  await repo.mu("task close empty");
  await repo.mu("land --branch wave");

  expect((await repo.mu("land a empty")).held).toEqual([
    { name: "empty", reason: "has no commits" },
    { name: "a", reason: "waits on branch wave" },
  ]);
  expect(await remote.files("main")).not.toContain("a.js");
});

test("a commit that asks for a copy which the target does not is told how to get it", async ({
  repo,
  remote: _,
}) => {
  await gateTarget(repo);
  await repo.commit({ ".muconfig": `${MUCONFIG}[mu "workspace"]\ncopy = .env\n` });

  expect((await repo.run("gate run")).stderr).toContain("git config --add mu.workspace.copy .env");
});

test("init carries on past the config lock that a killed one left", async ({ repo }) => {
  repo.write({ ".git/config.lock": "" });
  await repo.start("touch", ["-t", "202001010000", ".git/config.lock"]);

  expect((await repo.mu("init")).target).toBe("main");
});
