import { renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { useNewGit } from "../support/fixtures.ts";
import { test, tipOf } from "../support/sharing.ts";

/** Merges, claims on top of the other clone's work, and sends its own work back. */
async function takePart(first, clone) {
  await first.mu("task block cache --by parser");
  await first.finish("parser", { "parser.js": "1" });
  await clone.mu("workstream init app");
  await clone.add("docs");

  expect((await clone.mu("sync origin")).conflicts).toEqual([]);
  const { commits } = await clone.finish("cache", { "cache.js": "2" });
  await first.mu("sync");

  expect(await tipOf(first)).toBe(await tipOf(clone));
  expect(await first.files(commits[0])).toEqual(expect.arrayContaining(["cache.js", "parser.js"]));
  await clone.git("fsck --strict");
}

test.for([
  ["shallow", "--depth=1"],
  ["blobless", "--filter=blob:none"],
  ["treeless", "--filter=tree:0"],
])("a %s clone takes part", async ([, flag], { world, ann, remote }) => {
  await ann.commit({ "more.txt": "history" });
  await ann.git("push --quiet");
  await remote.git("config uploadpack.allowFilter true");

  await takePart(ann, await world.clone(`file://${remote.path}`, "clone", flag));
});

test("a worktree of a bare clone takes part", async ({ world, ann, remote }) => {
  const bare = await world.clone(remote, "bare.git", "--bare");
  await bare.git("worktree add --quiet ../tree main");

  await takePart(ann, world.at("tree"));
});

test("a reftable clone of a reftable remote takes part", async ({ world, task, skip }) => {
  await useNewGit({ task, skip }, world);
  world.env.GIT_DEFAULT_REF_FORMAT = "reftable";
  await takePartIn(world);
  expect(await world.at("clone").git("rev-parse --show-ref-format")).toBe("reftable");
});

test("a SHA-256 clone takes part", async ({ world }) => {
  world.env.GIT_DEFAULT_HASH = "sha256";
  await takePartIn(world);
  expect(await tipOf(world.at("clone"))).toHaveLength(64);
});

async function takePartIn(world) {
  const first = await world.init();
  const remote = await world.addRemote(first);
  await first.mu("workstream init app");
  for (const name of ["parser", "cache"]) await first.add(name);
  await first.mu("sync origin");
  await takePart(first, await world.clone(remote, "clone"));
}

test("a blobless clone has the whole plan once its remote is gone", async ({
  world,
  ann,
  remote,
}) => {
  await ann.mu("task note parser Kept");
  await ann.mu("sync");
  await remote.git("config uploadpack.allowFilter true");
  const clone = await world.clone(`file://${remote.path}`, "clone", "--filter=blob:none");
  await clone.with({ GIT_TRACE: join(world.path, "trace") }).mu("sync origin");
  expect(world.read("trace").match(/built-in: git fetch /g)).toHaveLength(1);
  renameSync(remote.path, `${remote.path}.away`);
  rmSync(join(clone.path, ".git/mu/index"), { recursive: true });

  expect(await clone.git("rev-list --objects --missing=print refs/mu/ws/app")).not.toContain("?");
  expect(await clone.names("task list")).toEqual(["parser", "cache"]);
  expect((await clone.attempt("sync")).exitCode).toBe(9);
});

test.for([
  ["missing", () => {}],
  ["emptied by a power cut", (path) => writeFileSync(path, "")],
])(
  "--repair mends objects that are %s, and keeps unpublished work",
  async ([, damage], { ann }) => {
    const published = await ann.git("rev-list --objects --no-object-names refs/mu/ws/app");
    await ann.mu("workstream init other");
    await ann.add("other/docs");
    const unpublished = await ann.git("rev-list --objects refs/mu/ws/other");
    for (const oid of published.split("\n").filter((each) => !unpublished.includes(each))) {
      const path = join(ann.path, ".git/objects", oid.slice(0, 2), oid.slice(2));
      rmSync(path);
      damage(path);
    }
    rmSync(join(ann.path, ".git/mu/index"), { recursive: true });
    const { error } = await ann.attempt("task list -w app");
    expect(error.nextSteps).toMatchObject([{ command: "git mu doctor --deep" }]);
    expect((await ann.run("doctor --deep")).stdout).toContain("git mu sync --repair");

    expect((await ann.mu("sync --repair")).pushed).toBe(2);

    expect(await ann.names("task list -w app")).toEqual(["parser", "cache"]);
    await ann.git("fsck --strict");
  },
);

test("a remote with a relative path serves a workspace too", async ({ ann, remote }) => {
  renameSync(join(ann.path, ".git"), join(ann.env.HOME, "elsewhere"));
  symlinkSync(join(ann.env.HOME, "elsewhere"), join(ann.path, ".git"));
  await ann.git("remote set-url origin ../remote");
  await ann.git("config mu.gate.test.command true");
  // From any workspace, that path leads to this one.
  const first = await ann.claim("cache", "remote");
  const workspace = await first.claim("parser");
  await workspace.commit({ "parser.js": "1" });

  const closed = await workspace.attempt("task close parser");
  await workspace.mu("land");

  expect(closed).toMatchObject({ exitCode: 0, stderr: "" });
  expect(await remote.files("main")).toContain("parser.js");
  expect(await tipOf(remote)).toBe(await tipOf(ann));
});
