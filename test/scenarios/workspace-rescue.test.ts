import { chmodSync, existsSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";

test("one task's abandoned commits never become another's", async ({ repo }) => {
  await repo.add("a");
  await repo.add("b");
  const workspace = await repo.claim("a");
  const abandoned = await workspace.commit({ "a.txt": "a" });

  expect((await repo.attempt("task claim b --for worker")).error.error).toBe("workspace_busy");
  await repo.mu("task release a");
  const { rescued } = await repo.mu("task claim b --for worker");
  const own = await workspace.commit({ "b.txt": "b" });

  expect(await repo.git("rev-parse", rescued)).toBe(abandoned);
  expect((await repo.mu("task close b")).task.commits).toEqual([own]);
  expect(await repo.files(own)).not.toContain("a.txt");
});

test("free rescues commits, edits and untracked files to a ref that survives git gc", async ({
  repo,
}) => {
  const workspace = repo.at((await repo.mu("workspace create worker")).path);
  await workspace.commit({ "committed.txt": "committed" });
  workspace.write({ "README.md": "staged" });
  await workspace.git("add README.md");
  workspace.write({ "README.md": "edited", "deep/untracked.txt": "untracked" });

  const { rescued } = await workspace.mu("workspace free worker");
  await repo.git("reflog expire --expire=now --all");
  await repo.git("gc --quiet --prune=now");

  expect(existsSync(workspace.path)).toBe(false);
  expect(await repo.git("show", `${rescued}:README.md`)).toBe("edited");
  expect(await repo.git("show", `${rescued}^2:README.md`)).toBe("staged");
  expect(await repo.files(rescued)).toEqual(["README.md", "committed.txt", "deep/untracked.txt"]);
  expect(await repo.git("worktree list --porcelain")).not.toContain(workspace.path);
});

test("free rescues an edit that kept the file's size, made in the second it was staged", async ({
  repo,
}) => {
  const workspace = repo.at((await repo.mu("workspace create worker")).path);
  const second = new Date("2020-01-01T00:00:00Z");
  const backdate = (path) => utimesSync(path, second, second);
  await repo.git("config core.trustctime false");
  workspace.write({ "README.md": "staged" });
  backdate(join(workspace.path, "README.md"));
  await workspace.git("add README.md");
  workspace.write({ "README.md": "edited" });
  backdate(join(workspace.path, "README.md"));
  backdate(await workspace.git("rev-parse --path-format=absolute --git-path index"));

  const { rescued } = await repo.mu("workspace free worker");

  expect(await repo.git("show", `${rescued}:README.md`)).toBe("edited");
});

test.for([
  "update-index --assume-unchanged README.md",
  "update-index --skip-worktree README.md",
  "-c core.ignoreStat=true update-index --really-refresh README.md",
])("an edit that git hides after %s is carried and rescued", async (hiding, { repo }) => {
  await repo.add("a");
  const workspace = await repo.claim("a");
  await workspace.git(hiding);
  await repo.commit({ "first.txt": "" });
  expect((await repo.mu("workspace refresh worker")).rescued).toBeNull();

  await workspace.git(hiding);
  workspace.write({ "README.md": "a hidden edit" });
  expect(await workspace.git("status --porcelain")).toBe("");
  await repo.commit({ "second.txt": "" });
  await repo.mu("workspace refresh worker");
  expect(workspace.read("README.md")).toBe("a hidden edit");

  workspace.write({ "README.md": "another hidden edit" });
  await repo.mu("task release a");
  const { rescued } = await repo.mu("workspace free worker");
  expect(await repo.git("show", `${rescued}:README.md`)).toBe("another hidden edit");
});

test("a skipped file's edit stops a move that would change it", async ({ repo }) => {
  const workspace = repo.at((await repo.mu("workspace create worker")).path);
  await workspace.git("update-index --skip-worktree README.md");
  workspace.write({ "README.md": "a hidden edit" });
  await repo.commit({ "README.md": "moved on" });

  expect((await repo.attempt("workspace refresh worker")).error.message).toContain("README.md");
  expect(workspace.read("README.md")).toBe("a hidden edit");
});

test("a sparse workspace is rescued whole, with what lies outside its patterns", async ({
  repo,
}) => {
  await repo.commit({ "in/a.txt": "a", "out/b.txt": "b" });
  const workspace = repo.at((await repo.mu("workspace create worker")).path);
  await workspace.git("sparse-checkout set in");
  workspace.write({ "new/c.txt": "c" });

  const { rescued } = await repo.mu("workspace free worker");

  expect(await repo.files(rescued)).toEqual(["README.md", "in/a.txt", "new/c.txt", "out/b.txt"]);
});

test("free refuses a workspace with another repository inside it", async ({ repo }) => {
  const workspace = repo.at((await repo.mu("workspace create worker")).path);
  await workspace.git("init --quiet vendor/lib");
  await workspace.at("vendor/lib").commit({ "only-here.txt": "" });

  expect((await repo.attempt("workspace free worker")).error.message).toContain("vendor/lib");
  expect(existsSync(join(workspace.path, "vendor/lib/only-here.txt"))).toBe(true);
});

test("a workspace whose folder was deleted is made again, with its commits", async ({ repo }) => {
  await repo.add("a");
  const workspace = await repo.claim("a");
  const commit = await workspace.commit({ "a.txt": "a" });
  rmSync(workspace.path, { recursive: true });

  expect((await repo.attempt("task close a")).exitCode).toBe(4);
  await repo.mu("workspace refresh worker");

  expect((await repo.mu("task close a")).task.commits).toEqual([commit]);
});

test("a refresh that is killed while it moves the workspace carries on when run again", async ({
  world,
  repo,
}) => {
  await repo.add("a");
  const workspace = await repo.claim("a");
  await workspace.commit({ "a.txt": "a" });
  workspace.write({ "edit.txt": "uncommitted" });
  await repo.commit({ "main.txt": "moved on" });
  const realGit = (await world.start("sh", ["-c", "command -v git"])).stdout.trim();
  world.write({
    "shim/git": `#!/bin/sh\ncase " $* " in *" checkout "*) kill -9 $PPID; exit 1;; esac\nexec ${realGit} "$@"\n`,
  });
  chmodSync(join(world.path, "shim/git"), 0o755);

  const doomed = repo.with({ PATH: `${world.path}/shim:${world.env.PATH}` });
  expect((await doomed.start("git-mu", ["workspace", "refresh", "worker"])).signal).toBe("SIGKILL");
  await repo.mu("workspace refresh worker");

  expect(await workspace.files()).toEqual(["README.md", "a.txt", "main.txt"]);
  expect(workspace.read("edit.txt")).toBe("uncommitted");
});

test("the same edits are rescued once, however often they are met", async ({ repo }) => {
  const refs = [];
  for (const date of ["2027-01-01T00:00:00Z", "2027-01-02T00:00:00Z"]) {
    await repo.mu("workspace create other");
    repo.at((await repo.mu("workspace path other")).path).write({ draft: "same" });
    refs.push((await repo.with({ GIT_COMMITTER_DATE: date }).mu("workspace free other")).rescued);
  }

  expect(refs[1]).toBe(refs[0]);
  expect((await repo.mu("rescue list")).total).toBe(1);
});
