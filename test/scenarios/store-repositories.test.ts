import { randomBytes } from "node:crypto";
import { readdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { range, test, useNewGit } from "../support/fixtures.ts";

/** A short day's work, with git packing everything halfway. */
async function plansAndWorks(repo) {
  await repo.mu("workstream init app");
  await repo.add("a", "--note", "first");
  await repo.git("gc --quiet --prune=now");
  await repo.add("b", "-b", "a");
  await repo.mu("task note a second");
  await repo.finish("a", { "a.txt": "a" });
  rmSync(join(repo.path, ".git/mu/index"), { recursive: true });

  expect(await repo.names("task next")).toEqual(["b"]);
  expect((await repo.mu("task show a")).notes.map(({ content }) => content)).toEqual([
    "first",
    "second",
  ]);
  expect((await repo.claim("b")).read("a.txt")).toBe("a");
  expect((await repo.tryGit("fsck --strict")).exitCode).toBe(0);
}

test("SHA-256", async ({ world }) =>
  plansAndWorks(await world.init("repo", "--object-format=sha256")));

test("reftable", async ({ world, skip, task }) => {
  await useNewGit({ skip, task }, world);
  await plansAndWorks(await world.init("repo", "--ref-format=reftable"));
});

test("a clone that borrows its objects", async ({ world, repo }) => {
  await repo.add("borrowed");
  const clone = await world.clone(repo, "clone", "--shared");
  await clone.git("update-ref refs/mu/ws/lent", await repo.git("rev-parse refs/mu/ws/app"));

  expect(await clone.names("task list -w lent")).toEqual(["borrowed"]);
  await plansAndWorks(clone.with({ MU_WORKSTREAM: "app" }));
});

test("a repository shared by a group keeps its objects writable by the group", async ({
  world,
}) => {
  const repo = await world.init("repo", "--shared=group");
  await repo.mu("workstream init app");
  const folder = (await repo.git("rev-parse refs/mu/ws/app")).slice(0, 2);

  expect(statSync(join(repo.path, ".git/objects", folder)).mode & 0o070).toBe(0o070);
  await plansAndWorks(repo);
});

test("a large pack is never read into memory", async ({ repo }) => {
  await repo.git("config core.compression 0");
  await repo.add("a");
  await repo.commit({ "large.bin": randomBytes(100 * 1024 * 1024) });
  await repo.git("gc --quiet");
  rmSync(join(repo.path, ".git/mu/index"), { recursive: true });
  repo.write({
    "../peak.cjs": "process.on('exit', () => console.error(process.resourceUsage().maxRSS))",
  });

  // Through a shell, since a forked process starts with its parent's peak.
  const measured = repo.with({ NODE_OPTIONS: "--require ../peak.cjs" });
  const { exitCode, stderr } = await measured.start("sh", ["-c", "git mu task claim a"]);

  expect(exitCode).toBe(0);
  expect(Number(stderr) / 1024).toBeLessThan(100);
});

test("every worktree sees a task added from a linked worktree's subfolder", async ({
  world,
  repo,
}) => {
  const bare = await world.clone(repo, "bare.git", "--bare");
  await bare.mu("workstream init app");

  for (const [main, name] of [
    [repo, "one"],
    [bare, "two"],
  ]) {
    await main.git("worktree add --quiet --detach", `../${name}`);
    await main.git("worktree add --quiet --detach", `../${name}-other`);
    world.write({ [`${name}/deep/er/file`]: "" });
    await world.at(`${name}/deep/er`).add("a");

    expect(await main.names("task list")).toEqual(["a"]);
    expect(await world.at(`${name}-other`).names("task list")).toEqual(["a"]);
    expect(
      await world
        .with({ GIT_DIR: await main.git("rev-parse --absolute-git-dir") })
        .names("task list"),
    ).toEqual(["a"]);
  }
  expect((await bare.claim("a")).read("README.md")).toBe("A project\n");
});

test("checking out an old commit, rebasing and adding a worktree change no task", async ({
  repo,
}) => {
  await repo.commit({ one: "1" });
  await repo.add("a");
  await repo.mu("task close a");
  const before = await repo.mu("task list");

  await repo.git("checkout --quiet -b topic HEAD~1");
  expect(await repo.mu("task list")).toEqual(before);
  await repo.commit({ two: "2" });
  await repo.git("rebase --quiet main");
  await repo.git("worktree add --quiet ../other main");

  expect(await repo.at("../other").mu("task list")).toEqual(before);
  expect(await repo.git("status --porcelain")).toBe("");
});

test("a missing, damaged or stale index changes nothing that users see", async ({ repo }) => {
  const tasks = range(200).map((i) => ({
    name: `t${i}`,
    blockedBy: i % 3 ? [`t${i - 1}`] : [],
    notes: [{ content: `n${i}` }],
  }));
  repo.write({ "../tasks.json": JSON.stringify(tasks) });
  await repo.mu("task import ../tasks.json");
  await repo.mu("task close t0");
  await repo.mu("task delete t4 --yes");
  const index = join(repo.path, ".git/mu/index/app");
  const look = async () => {
    const seen = [];
    for (const verb of ["task list -n 0", "task next -n 0", "task show t1", "log"])
      seen.push(await repo.mu(verb));
    return seen;
  };
  const expected = await look();
  const snapshot = () =>
    join(
      index,
      readdirSync(index).find((name) => name !== "head"),
    );

  for (const damage of [
    () => rmSync(index, { recursive: true }),
    () => writeFileSync(snapshot(), randomBytes(statSync(snapshot()).size)),
    () => truncateSync(snapshot(), 100),
    () =>
      writeFileSync(
        join(index, "head"),
        repo.at(index).read("head").replace('"count":4', '"count":1'),
      ),
  ]) {
    damage();
    expect(await look()).toEqual(expected);
  }

  await repo.git("update-ref refs/mu/ws/app refs/mu/ws/app~2");
  expect(await repo.mu("task show t4")).toMatchObject({
    notes: [{ content: "n4" }],
    dependents: [{ name: "t5" }],
  });
});
