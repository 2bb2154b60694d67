import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { expectSound, follow, importTasks, lastGroup, planOf } from "../support/recovery.ts";
import { refsOf, test, tipOf } from "../support/sharing.ts";

test("an undo previews, restores, changes nothing twice, and can be undone", async ({ repo }) => {
  await importTasks(repo, [
    { name: "a" },
    { name: "b", blockedBy: ["a"], notes: ["why"] },
    { name: "c", blockedBy: ["b"] },
  ]);
  const before = await planOf(repo);
  await repo.mu("task delete b --yes");
  const [group, after, tip] = await Promise.all([lastGroup(repo), planOf(repo), tipOf(repo)]);

  const preview = await repo.run("undo", group.slice(0, 6));
  expect(preview.stdout).toBe(
    `Would undo: delete b (1 change).\nNext: git mu undo ${group} --yes\n`,
  );
  expect(await tipOf(repo)).toBe(tip);

  const { undoGroup } = await repo.mu("undo --yes", group);
  expect(await planOf(repo)).toBe(before);
  expect(await repo.mu("undo --yes", group)).toMatchObject({ changes: 0, undone: false });
  await repo.mu("undo --yes", undoGroup);
  expect(await planOf(repo)).toBe(after);
});

test("later work stops an undo, and force never takes a task from its owner", async ({ repo }) => {
  await repo.add("a");
  await repo.mu("task update a -t Second");
  const retitle = await lastGroup(repo);
  await repo.mu("task update a -t Third");
  await repo.mu("task claim a --for ann");
  await repo.mu("task release a");
  const release = await lastGroup(repo);
  await repo.mu("task claim a --for bob");

  expect(await repo.attempt("undo --yes", retitle)).toMatchObject({
    exitCode: 4,
    error: { message: expect.stringContaining("the title of a has changed since") },
  });
  await repo.mu("undo --yes --force", retitle);
  expect((await repo.attempt("undo --yes --force", release)).error.error).toBe("task_owned");
  expect(await repo.task("a")).toMatchObject({ title: "Do a", owner: "bob" });
  expect((await repo.attempt("undo ffffffff")).exitCode).toBe(3);
  expect((await repo.attempt("undo --yes")).exitCode).toBe(2);
});

test("an undo gives a task back only if the remote agrees, and syncs", async ({ ann, bob }) => {
  await ann.mu("task claim parser --for ann");
  await ann.mu("task release parser");
  const release = await lastGroup(ann);
  await ann.mu("task delete cache --yes");
  const deletion = await lastGroup(ann);
  await ann.mu("sync");
  await bob.mu("task claim parser --for bob");

  expect((await ann.attempt("undo --yes", release)).error?.error).toBe("task_owned");
  await ann.mu("undo --yes", deletion);
  await bob.add("later");
  await bob.mu("sync");
  expect((await ann.mu("sync")).conflicts).toEqual([]);
  await bob.mu("sync");
  expect((await bob.mu("task list")).items).toMatchObject([
    { name: "parser", owner: "bob" },
    { name: "cache" },
    { name: "later" },
  ]);
});

test("a restored task has its commits pinned, or the undo says that they are gone", async ({
  repo,
}) => {
  await repo.add("a");
  const head = await repo.git("commit-tree -p main -m Work main^{tree}");
  await repo.mu("task close a --commits", head);
  await repo.mu("task delete a --yes");
  const deletion = await lastGroup(repo);
  await repo.git("update-ref -d", `refs/mu/work/${head}`);

  const { undoGroup, notRestored } = await repo.mu("undo --yes", deletion);
  expect([notRestored, await refsOf(repo, "refs/mu/work")]).toEqual([[], [`refs/mu/work/${head}`]]);

  await repo.mu("undo --yes", undoGroup);
  await repo.git("update-ref -d", `refs/mu/work/${head}`);
  await repo.git("prune --expire=now");
  expect((await repo.mu("undo --yes", deletion)).notRestored).toEqual([
    "This clone no longer has the commits of a.",
  ]);
});

test("a teardown rescues work, frees workspaces, and is undone whole", async ({ repo }) => {
  await importTasks(repo, [{ name: "a" }, { name: "b", blockedBy: ["a"], notes: ["why"] }]);
  const workspace = await repo.claim("a");
  await workspace.commit({ "a.js": "committed\n" });
  workspace.write({ "draft.js": "untracked\n" });
  const before = await planOf(repo);

  expect(await repo.mu("workstream teardown app")).toMatchObject({
    tornDown: false,
    workspaces: ["worker"],
  });
  const rebasing = join(await workspace.git("rev-parse --absolute-git-dir"), "rebase-merge");
  mkdirSync(rebasing);
  expect((await repo.attempt("workstream teardown app --yes")).exitCode).toBe(4);
  expect(await planOf(repo)).toBe(before);
  await repo.start("rmdir", [rebasing]);

  const { group, rescued } = await workspace.mu("workstream teardown app --yes");
  await repo.git("gc --quiet --prune=now");
  expect(existsSync(workspace.path)).toBe(false);
  expect(await repo.names("workstream list")).toEqual([]);
  expect((await repo.mu("log -n 1 -w app")).items[0].intent).toBe("workstream.teardown");

  const [name] = await repo.names("rescue list");
  const { branch, ref } = await repo.mu("rescue restore", name);
  expect([await repo.files(branch), [ref]]).toEqual([["README.md", "a.js", "draft.js"], rescued]);
  expect((await repo.attempt("rescue restore --branch main", name)).exitCode).toBe(4);
  expect((await repo.mu("rescue drop", name)).dropped).toBe(false);
  await repo.mu("rescue drop --yes", name);
  expect(await repo.names("rescue list")).toEqual([]);

  expect((await repo.mu("undo --yes", group)).notRestored[0]).toContain("do not come back");
  expect(await planOf(repo)).toBe(before);
  await expectSound(repo);
});

test("the torn-down list is newest first, and marks a name in use again", async ({ repo }) => {
  await repo.add("a");
  const first = (await repo.mu("workstream teardown app --yes")).group;
  await repo.mu("workstream init app");
  const second = (await repo.mu("workstream teardown app --yes")).group;
  expect((await repo.attempt("undo --yes --force", first)).error.error).toBe("torn_down");
  expect((await repo.mu("workstream list --torn-down")).items).toMatchObject([
    { name: "app", group: second, recreated: false },
    { name: "app", group: first, recreated: true },
  ]);

  await repo.mu("undo --yes", second);
  expect((await repo.mu("workstream list --torn-down")).items).toMatchObject([{ group: first }]);
  expect((await repo.attempt("undo --yes", first)).exitCode).toBe(4);
  await repo.mu("undo --yes --force", first);
  expect(await repo.names("task list")).toEqual(["a"]);
});

test.for(["close", "teardown"])(
  "undoing a %s leads to work that left its workspace",
  async (verb, { repo }) => {
    await importTasks(repo, [{ name: "a" }, { name: "b" }]);
    await (await repo.claim("a")).commit({ "a.txt": "a" });
    await repo.mu(verb === "close" ? "task close a" : "workstream teardown app --yes");
    const group = await lastGroup(repo);
    if (verb === "close") await repo.claim("b");

    const { notRestored } = await repo.mu("undo", group, "--yes");

    const { error } = await repo.attempt("task close a -w app");
    expect(error.error).toBe("work_elsewhere");
    expect(notRestored.at(-1)).toContain(error.nextSteps[0].command);
    await follow(repo, error.nextSteps[0]);
    expect((await repo.task("a")).commits).toHaveLength(1);
  },
);
