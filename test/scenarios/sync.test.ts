import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { openLibrary } from "../support/faces.mjs";
import { joined, refsOf, refusePushes, script, test, tipOf } from "../support/sharing.ts";
import { range } from "../support/world.mjs";

test("nothing leaves a clone until a remote is named", async ({ repo, remote }) => {
  await repo.add("a");
  await repo.mu("task claim a");
  expect(await repo.mu("task close a")).toMatchObject({ published: null });

  const { error } = await repo.attempt("sync");

  expect(error).toMatchObject({ exitCode: 2, nextSteps: [{ command: "git mu sync origin" }] });
  expect(await refsOf(remote)).toEqual([]);
  expect((await repo.attempt("sync orign")).exitCode).toBe(3);
  expect(await repo.mu("sync origin")).toMatchObject({ pulled: 0, pushed: 4, conflicts: [] });
  expect(await repo.mu("sync")).toMatchObject({ pulled: 0, pushed: 0 });
});

test("a clone with no identity, which made the workstream too, gets the tasks", async ({
  world,
  remote,
  ann,
}) => {
  const clone = (await world.clone(remote, "new")).with({ GIT_CONFIG_GLOBAL: "/dev/null" });
  await clone.mu("workstream init app");

  expect(await clone.mu("sync origin")).toMatchObject({ pulled: 3, conflicts: [] });

  expect(await clone.names("task list")).toEqual(await ann.names("task list"));
});

test.for(["ann", "bob"])(
  "offline clones add one name; %s syncs first",
  async (name, { ann, bob }) => {
    const [first, second] = name === "ann" ? [ann, bob] : [bob, ann];
    await first.mu("task add lexer -t First");
    await second.mu("task add lexer -t Second");
    await second.add("docs", "-b", "lexer");

    await first.mu("sync");
    const { conflicts } = await second.mu("sync");
    await first.mu("sync");

    const renamed = conflicts[0].task;
    expect(renamed).toMatch(/^lexer-[0-9a-f]{6}$/);
    expect(await tipOf(first)).toBe(await tipOf(second));
    expect((await first.mu("task list")).items.slice(2)).toMatchObject([
      { name: "lexer", title: "First" },
      { name: renamed, title: "Second" },
      { name: "docs", blockedBy: [renamed] },
    ]);
  },
);

test("a stale clone brings back nothing that was deleted or closed", async ({ ann, bob }) => {
  await ann.mu("task delete parser --yes");
  await ann.mu("task close cache");
  await bob.mu("task update cache -i 90");

  expect((await bob.mu("sync")).conflicts).toEqual([]);

  expect((await bob.mu("task list")).items).toMatchObject([
    { name: "cache", status: "CLOSED", impact: 90 },
  ]);
});

test("a conflict holds the losing value until someone acknowledges it", async ({ ann, bob }) => {
  await ann.mu("task update parser -t Theirs");
  await bob.mu("task update parser -t Ours");
  await ann.mu("sync");

  const merged = await bob.run("sync");
  await ann.mu("sync");

  expect(merged).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/"Theirs".*"Ours"/) });
  expect((await ann.mu("state")).conflicts).toMatchObject([{ task: "parser" }]);
  expect((await ann.mu("conflicts")).items).toMatchObject([{ change: { after: "Ours" } }]);
  expect((await ann.attempt("conflicts nonsense --ack")).exitCode).toBe(3);
  await ann.mu("conflicts --ack");
  await ann.mu("sync");
  await bob.mu("sync");
  expect((await bob.mu("conflicts")).total).toBe(0);
});

test("unpublished work survives git fetch --prune, and a wiped remote is refilled", async ({
  ann,
  bob,
  remote,
}) => {
  await bob.add("docs");
  await bob.git("fetch --prune --prune-tags");
  await remote.git("update-ref -d refs/mu/ws/app");

  await ann.mu("sync");
  await bob.mu("sync");

  expect(await remote.names("task list")).toEqual(["parser", "cache", "docs"]);
});

test("a wrong clock replays no published op", async ({ world, ann, bob }) => {
  world.write({ "clock.cjs": "const now = Date.now; Date.now = () => now() - 1e10;" });
  const slow = ann.with({ NODE_OPTIONS: `--require ${join(world.path, "clock.cjs")}` });
  await ann.mu("task update parser -i 1");
  await ann.mu("sync");
  await bob.mu("sync");
  // Git stops looking for common commits after five that are older than their parents.
  for (const impact of [2, 3, 4, 5, 6, 7, 8, 50]) await slow.mu("task update parser -i", impact);
  await ann.mu("sync");
  await bob.add("docs");

  expect(await bob.mu("sync")).toMatchObject({ pulled: 8, pushed: 2, conflicts: [] });

  expect((await bob.task("parser")).impact).toBe(50);
});

test("a host that takes only branches is told of the mode that works", async ({
  world,
  repo,
  remote,
}) => {
  refusePushes(remote, "! grep -v ' refs/heads/' >&2");
  await repo.add("parser");

  const { error } = await repo.attempt("sync origin");
  expect(error).toMatchObject({
    exitCode: 9,
    message: expect.stringContaining("branch-backed"),
    nextSteps: [{ command: "git mu sync origin --branches" }],
  });

  await repo.mu("sync origin --branches");
  const { commits } = await repo.finish("parser", { "parser.js": "1" });
  const other = await joined(world, remote, "other");
  await other.add("cache");
  await other.mu("task claim cache");

  expect(await refsOf(other, "refs/mu/work")).toEqual([`refs/mu/work/${commits[0]}`]);
  expect((await repo.attempt("task claim cache")).error.error).toBe("task_owned");
  expect(await refsOf(remote)).toEqual([]);
});

test("a clone that never synced follows the others onto branches", async ({
  world,
  repo,
  remote,
}) => {
  await repo.mu("sync origin --branches");
  const other = await world.clone(remote, "other", "--config", "mu.remote=origin");
  await other.mu("workstream init app");
  await other.add("docs");

  await other.mu("task claim docs");

  expect(await refsOf(remote)).toEqual([]);
  expect(await remote.git("rev-parse mu-state/ws/app")).toBe(await tipOf(other));
});

test("a plan that is already under refs/mu is not copied to branches", async ({ bob, remote }) => {
  expect((await bob.attempt("sync --branches")).error.error).toBe("has_refs");
  expect(await refsOf(remote, "refs/heads")).toEqual(["refs/heads/main"]);
});

test("the user's hooks and settings for code do not bend a sync", async ({ ann, bob, remote }) => {
  for (const hook of ["pre-push", "reference-transaction"]) {
    script(bob, `.git/hooks/${hook}`, `touch "${bob.path}/hook-ran"; exit 1`);
  }
  await bob.git("-c core.hooksPath=/dev/null tag -a -m Local local-tag");
  await remote.git("tag remote-tag main");
  for (const setting of [
    "remote.origin.mirror true",
    "--add remote.origin.fetch +refs/mu/*:refs/mu/*",
    "push.followTags true",
    "push.gpgSign true",
    "push.pushOption merge_request.create",
    "fetch.prune true",
    "fetch.pruneTags true",
  ]) {
    await bob.git(`config ${setting}`);
  }
  await ann.add("lexer");
  await ann.mu("sync");
  await bob.add("docs");
  // This write lands while bob's push is under way.
  const note = `env -i PATH="$PATH" HOME="$HOME" git -C "${bob.path}" mu task note docs Meanwhile`;
  const mend = refusePushes(remote, note);

  await bob.mu("sync");
  mend();

  expect(await remote.names("task list")).toEqual(["parser", "cache", "lexer", "docs"]);
  expect((await bob.mu("task notes docs")).items).toMatchObject([{ content: "Meanwhile" }]);
  expect(await refsOf(bob, "refs/tags")).toEqual(["refs/tags/local-tag"]);
  expect(await refsOf(remote, "refs/tags")).toEqual(["refs/tags/remote-tag"]);
  expect(existsSync(join(bob.path, "hook-ran"))).toBe(false);
});

test("it works through insteadOf and GIT_SSH_COMMAND", async ({ world, ann, remote }) => {
  const ssh = script(world, "tunnel", 'for last; do :; done; exec sh -c "$last"');
  const clone = (await world.init("far")).with({ GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: "ssh" });
  await clone.git("config", `url.ssh://git@localhost${world.path}/.insteadOf`, "work:");

  await clone.mu("sync work:remote.git");
  await clone.mu("task claim parser --for far");

  expect((await remote.task("parser")).owner).toBe("far");
  expect((await ann.attempt("task claim parser")).exitCode).toBe(4);
});

test("a forgotten workstream stays away until it changes there", async ({ ann, bob }) => {
  bob.write({ ".git/mu/forgotten/app": `${await tipOf(bob)}\n` });
  await bob.git("update-ref -d refs/mu/ws/app");

  await bob.mu("sync --repair");
  expect(await refsOf(bob, "refs/mu/ws")).toEqual([]);

  await ann.mu("task claim parser");
  await bob.mu("sync");
  expect(await tipOf(bob)).toBe(await tipOf(ann));
});

test("waits see what other clones do", async ({ ann, bob }) => {
  await bob.git("config mu.poll 0.2");
  await ann.add("lexer");
  await ann.mu("sync");
  const waiting = bob.attempt("task wait lexer --timeout 100");
  const streams = [
    ["state", "--watch"],
    ["log", "--tail"],
  ].map((args) => bob.start("git-mu", args));
  const outputs = () => streams.map(({ output }) => output.stdout);
  const patience = { timeout: 100_000 };

  try {
    await expect.poll(() => outputs().every((text) => text.includes("lexer")), patience).toBe(true);
    await ann.mu("task close lexer");

    expect((await waiting).json.closed).toMatchObject([{ name: "lexer" }]);
    await expect
      .poll(() => outputs().every((text) => text.includes("close lexer")), patience)
      .toBe(true);
  } finally {
    for (const { child } of streams) child.kill();
    await Promise.all(streams);
  }
});

test("a pull that passes the hundredth op has git pack", async ({ world, ann, bob }) => {
  const library = await openLibrary(ann);
  for (const i of range(104)) await library.task.note({ name: "parser", text: `${i}` });
  await library.close();
  await ann.mu("sync");
  await bob.git("config maintenance.auto true");

  await bob.with({ GIT_TRACE: join(world.path, "trace") }).mu("sync");

  await vi.waitFor(() => expect(world.read("trace")).toContain("maintenance run --auto"), 30_000);
});
