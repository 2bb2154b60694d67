import { expect } from "vitest";
import { test } from "../support/fixtures.ts";

const subjects = (repo, commits) => repo.git("log --no-walk=unsorted --format=%s", ...commits);

test("close records the workspace's commits, and refuses while it is dirty", async ({ repo }) => {
  await repo.add("a");
  const workspace = await repo.claim("a");
  const commits = [await workspace.commit({ one: "1" }), await workspace.commit({ two: "2" })];
  workspace.write({ stray: "" });

  expect((await workspace.attempt("task close a")).error).toMatchObject({
    exitCode: 4,
    error: "workspace_dirty",
  });
  expect(await workspace.mu("workspace commits")).toMatchObject({
    count: 2,
    uncommitted: ["stray"],
  });
  workspace.write({ stray: null });
  expect((await workspace.mu("task close a")).task.commits).toEqual(commits);
  expect((await repo.mu("log -n 1")).items[0].actor).toBe("worker");

  expect((await repo.mu("workspace free worker")).rescued).toBe(null);
  await repo.git("gc --quiet --prune=now");
  expect(await repo.files(commits[1])).toContain("two");
});

test("without a workspace, close records only the commits that it is given", async ({ repo }) => {
  await repo.add("a");
  await repo.add("b");
  await repo.git("switch --quiet -c topic");
  const commit = await repo.commit({ one: "1" });

  expect((await repo.mu("task close a")).task.commits).toEqual([]);
  expect((await repo.attempt("task close b --commits=--all")).exitCode).toBe(2);
  expect((await repo.mu("task close b --commits main..topic")).task.commits).toEqual([commit]);
});

test("a task starts from the unlanded work of its done blockers, however far down", async ({
  repo,
}) => {
  await repo.add("a");
  await repo.add("b");
  await repo.add("between", "-b", "a");
  await repo.add("c", "-b", "between,b");
  await repo.finish("a", { "a.txt": "a" });
  await repo.finish("b", { "b.txt": "b" });
  await repo.mu("task close between");
  await repo.commit({ "main.txt": "moved on" });

  const workspace = await repo.claim("c");
  expect(await workspace.files()).toEqual(["README.md", "a.txt", "b.txt", "main.txt"]);
  const own = await workspace.commit({ "c.txt": "c" });
  expect((await repo.mu("task close c")).task.commits).toEqual([own]);
});

test("a claim whose blockers conflict is refused, and the task stays free", async ({ repo }) => {
  for (const name of ["a", "b"]) {
    await repo.add(name);
    await repo.finish(name, { "same.txt": name });
  }
  await repo.add("c", "-b", "a,b");

  expect((await repo.attempt("task claim c --for worker")).error).toMatchObject({
    exitCode: 4,
    message: expect.stringContaining("same.txt"),
  });
  expect(await repo.task("c")).toMatchObject({ substate: "todo", owner: null });
});

test("a reopened task starts from its earlier attempt, and its next close replaces it", async ({
  repo,
}) => {
  await repo.add("a");
  await repo.finish("a", { "a.txt": "first" });
  await repo.mu("task open a");
  await repo.commit({ "main.txt": "moved on" });

  const workspace = await repo.claim("a", "other");
  await workspace.commit({ "a.txt": `${workspace.read("a.txt")}, second` }, "Fix a");
  const { task } = await repo.mu("task close a");

  expect(await subjects(repo, task.commits)).toBe("Do a\nFix a");
  expect(await repo.git("show", `${task.commits[1]}:main.txt`)).toBe("moved on");
});

test("an attempt that conflicts with the target is left for the agent to resolve", async ({
  repo,
}) => {
  await repo.add("a");
  await repo.finish("a", { "README.md": "ours\n" });
  await repo.mu("task open a");
  await repo.commit({ "README.md": "theirs\n" });

  const { path, conflicts } = await repo.mu("task claim a --for worker");
  const workspace = repo.at(path);
  expect(conflicts).toEqual(["README.md"]);
  expect(workspace.read("README.md")).toContain("<<<<<<<");
  expect((await repo.attempt("task close a")).error.error).toBe("workspace_busy");

  await workspace.git("cherry-pick --abort");
  const { error } = await repo.attempt("task close a");
  expect(error.error).toBe("attempt_dropped");
  await repo.start("sh", ["-c", error.nextSteps[0].command]);

  await workspace.commit({ "README.md": "both\n" }, "Resolve");
  expect(await subjects(repo, (await repo.mu("task close a")).task.commits)).toBe("Resolve");
});

test("a worker's merge of the target is recorded with its resolution", async ({ repo }) => {
  await repo.add("a");
  const workspace = await repo.claim("a");
  await workspace.commit({ "README.md": "ours\n" });
  const target = await repo.commit({ "README.md": "theirs\n", "main.txt": "" });
  await workspace.tryGit("merge main");
  await workspace.commit({ "README.md": "both\n" });

  const { commits } = (await repo.mu("task close a")).task;

  expect(await repo.git("rev-parse", `${commits[0]}^@`)).toBe(target);
  expect(await repo.git("show", `${commits.at(-1)}:README.md`)).toBe("both");
});

test("a worker that amends its blocker's commit has only its own change recorded", async ({
  repo,
}) => {
  await repo.add("a");
  await repo.add("b", "-b", "a");
  await repo.finish("a", { "a.txt": "a" });
  const workspace = await repo.claim("b");
  workspace.write({ "b.txt": "b" });
  await workspace.git("add --all");
  await workspace.git("commit --quiet --amend --no-edit");

  const { commits } = (await repo.mu("task close b")).task;

  expect(await repo.git("show --format= --name-only", ...commits)).toBe("b.txt");
});

test("refresh carries commits and edits to the new base, and refuses mid-rebase", async ({
  repo,
}) => {
  await repo.add("a");
  const workspace = await repo.claim("a");
  await workspace.commit({ "a.txt": "a" });
  workspace.write({ "a.txt": "edited", "new.txt": "untracked" });
  const target = await repo.commit({ "main.txt": "moved on" });

  expect(await workspace.mu("workspace refresh")).toMatchObject({ base: target, task: "a" });
  expect(await workspace.git("status --porcelain")).toBe(" M a.txt\n?? new.txt");
  expect((await workspace.mu("workspace commits")).count).toBe(1);

  await workspace.commit({}, "Edits");
  await workspace.tryGit("rebase --exec false HEAD~1");
  await repo.commit({ "main.txt": "again" });
  for (const verb of ["refresh", "free"]) {
    expect((await repo.attempt("workspace", verb, "worker")).error).toMatchObject({ exitCode: 4 });
  }
});

test("a workspace starts from the remote's target, not from a stale or unpushed copy", async ({
  world,
  repo,
  remote,
}) => {
  const other = await world.clone(remote, "other");
  await other.commit({ "pushed.txt": "" });
  await other.git("push --quiet");
  await repo.commit({ "unpushed.txt": "" });

  const { path } = await repo.mu("workspace create worker");

  expect(await repo.at(path).files()).toEqual(["README.md", "pushed.txt"]);
});

test("a stack that its worker rebased keeps its own commits, without its blocker's", async ({
  repo,
}) => {
  await repo.add("a");
  await repo.add("b", "-b", "a");
  await repo.finish("a", { "a.txt": "a" });
  const workspace = await repo.claim("b");
  await workspace.commit({ "b.txt": "1" }, "First");
  await workspace.commit({ "b.txt": "2" }, "Second");
  await repo.commit({ "main.txt": "moved on" });
  await workspace.git("rebase --quiet main");

  expect(await subjects(repo, (await repo.mu("task close b")).task.commits)).toBe("First\nSecond");
});

test("the user's unpushed commits do not ride along with a worker's", async ({
  repo,
  remote: _,
}) => {
  await repo.add("a");
  const workspace = await repo.claim("a");
  await workspace.commit({ "a.txt": "a" }, "Own");
  await repo.commit({ "private.txt": "" });
  await workspace.git("rebase --quiet main");

  const { error } = await repo.attempt("task close a");
  expect(error).toMatchObject({ exitCode: 4, error: "unpushed_commits" });
  await repo.start("sh", ["-c", error.nextSteps[0].command]);

  expect(await subjects(repo, (await repo.mu("task close a")).task.commits)).toBe("Own");
});

test("closing too early warns, and so does closing again, with a way to record the commits", async ({
  repo,
}) => {
  await repo.add("a");
  const workspace = await repo.claim("a");

  expect((await repo.attempt("task close a")).stderr).toContain("nothing will land");
  const late = await workspace.commit({ "a.txt": "a" });
  const [, mend] = /To record them: (.*)/.exec((await repo.attempt("task close a")).stderr);
  await repo.start("sh", ["-c", mend]);

  expect(await repo.task("a")).toMatchObject({ substate: "done", commits: [late] });
});

test("a task that another clone is working on is closed here only by force", async ({
  world,
  repo,
  remote,
}) => {
  await repo.add("a");
  await repo.mu("sync origin");
  await repo.claim("a");
  const other = await world.clone(remote, "other");
  await other.mu("sync origin");

  expect((await other.attempt("task close a")).error).toMatchObject({
    exitCode: 4,
    error: "task_owned",
  });
  expect((await other.mu("task close a --force")).task.substate).toBe("done");
});
