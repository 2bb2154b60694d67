import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { range } from "../support/fixtures.ts";
import { drain, raceClones, shareTasks } from "../support/fleet-races.ts";
import { dropAfterPush, joined, refusePushes, test, tipOf } from "../support/sharing.ts";

const fleet = (world, remote, size) =>
  Promise.all(range(size).map((i) => joined(world, remote, `clone-${i}`)));

test("four clones race for a task, and one wins", async ({ world, repo, remote }) => {
  await shareTasks(repo, 3);
  await raceClones(await fleet(world, remote, 4), 3);
});

test("four clones drain a plan, and each task is taken once", async ({ world, repo, remote }) => {
  await shareTasks(repo, 12);
  await drain(await fleet(world, remote, 4), 12);
});

test("with nothing new there, a claim costs one push and no fetch", async ({
  world,
  bob,
  remote,
}) => {
  await bob.add("docs");

  await bob.with({ GIT_TRACE: join(world.path, "trace") }).mu("task claim docs --for bob");

  expect(world.read("trace").match(/built-in: git (fetch|push) /g)).toEqual([
    "built-in: git push ",
  ]);
  expect(await tipOf(remote)).toBe(await tipOf(bob));
});

test("a refusal is checked against the remote before it is believed", async ({ ann, bob }) => {
  await ann.mu("task claim parser --for ann");
  await bob.mu("sync");
  await ann.mu("task release parser");

  expect((await bob.mu("task claim parser --for bob")).task.owner).toBe("bob");
  expect((await ann.attempt("task claim parser")).error.message).toContain("owned by bob");
  await ann.mu("task release parser --force");
  await ann.mu("task claim parser --for ann");
  // Bob's clone still says that the task is his.
  expect((await bob.attempt("task claim parser --for bob")).exitCode).toBe(4);
});

test("out of reach, a claim leaves nothing; an offline one can lose", async ({
  ann,
  bob,
  remote,
}) => {
  await ann.mu("task claim parser --for ann");
  const before = await tipOf(bob);
  renameSync(remote.path, `${remote.path}.away`);

  const { error } = await bob.attempt("task claim parser --for bob");
  expect(error).toMatchObject({
    exitCode: 9,
    nextSteps: [{ command: "git mu task claim app/parser --for bob --offline" }],
  });
  expect(await tipOf(bob)).toBe(before);

  await bob.mu("task claim parser --for bob --offline");
  const closed = await bob.attempt("task close cache");
  expect(closed).toMatchObject({
    json: { published: false },
    stderr: expect.stringContaining("not yet shared"),
  });
  renameSync(`${remote.path}.away`, remote.path);

  expect((await bob.mu("sync")).conflicts).toMatchObject([
    { task: "parser", intent: "task.claim" },
  ]);
  expect((await remote.mu("task list")).items).toMatchObject([
    { owner: "ann" },
    { status: "CLOSED" },
  ]);
});

test("mu.offline keeps claims and closes off the network until a sync", async ({ bob, remote }) => {
  const before = await tipOf(remote);
  await bob.git("config mu.offline true");

  await bob.mu("task claim parser");
  await bob.mu("task close parser");
  expect(await tipOf(remote)).toBe(before);

  expect((await bob.mu("sync")).pushed).toBe(2);
});

test("a claim whose answer is lost is found on the remote, not made twice", async ({
  bob,
  remote,
}) => {
  await dropAfterPush(bob);

  const { task } = await bob.mu("task claim --next");

  expect(await remote.names("task list --status IN_PROGRESS")).toEqual([task.name]);
  expect(await tipOf(bob)).toBe(await tipOf(remote));
});

test("if the remote then goes too, the claim says that it is in doubt", async ({ bob, remote }) => {
  const mend = await dropAfterPush(bob, 'mv "$1" "$1.away"');

  const { error } = await bob.attempt("task claim --next --for bob");
  expect(error).toMatchObject({ exitCode: 9, error: "unconfirmed" });
  expect(error.nextSteps.at(-1).command).toBe("git mu task claim app/parser --for bob");

  renameSync(`${remote.path}.away`, remote.path);
  await mend();
  await bob.mu("task claim app/parser --for bob");
  expect(await remote.names("task list --owner bob")).toEqual(["parser"]);
});

test("a write made here during the claim's push is kept", async ({ bob, remote }) => {
  refusePushes(
    remote,
    `env -i PATH="$PATH" HOME="$HOME" git -C "${bob.path}" mu task note parser Meanwhile`,
  );

  await bob.mu("task claim parser --for bob");

  expect(await bob.mu("task show parser")).toMatchObject({
    task: { owner: "bob" },
    notes: [{ content: "Meanwhile" }],
  });
});

test("a claim whose workspace fails is given back on the remote too", async ({ bob, remote }) => {
  await bob.git("config mu.workspace.setup false");

  expect((await bob.attempt("task claim parser --for bob --workspace")).exitCode).not.toBe(0);

  expect(await tipOf(remote)).toBe(await tipOf(bob));
  expect((await remote.mu("log -n 2")).items).toMatchObject([
    { intent: "task.claim" },
    { intent: "task.release" },
  ]);
});

test("a close that another clone's takeover beat says so, and keeps its commits", async ({
  ann,
  bob,
}) => {
  const head = await (await bob.claim("parser")).commit({ "parser.js": "1" });
  await ann.mu("task claim parser --for ann --force");

  const { error } = await bob.attempt("task close parser");

  expect(error).toMatchObject({ exitCode: 4, error: "task_changed" });
  expect((await bob.task("parser")).owner).toBe("ann");
  expect((await bob.run("conflicts")).stdout).toContain(
    await bob.git("rev-parse", `refs/mu/work/${head}`),
  );
});
