import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { gateTarget, trailersOn } from "../support/shipping.ts";

const COMMITS = "echo 1 >>$MU_TASK && git add . && git commit -qm $MU_TASK";
const run = (repo, exec) => repo.attempt("run --timeout 60 --attempts 2 --exec", exec);

test("a reviewer's commits do not land, and need no review of their own", async ({ repo }) => {
  await gateTarget(repo);
  await repo.git("config mu.review required");
  await repo.add("t");

  const { exitCode, stderr } = await run(repo, COMMITS);

  expect([exitCode, await trailersOn(repo)]).toEqual([0, ["t"]]);
  expect(stderr).toContain("A review lands nothing");
  expect(await repo.names("task list")).toEqual(["t", "t-review"]);
});

test("a worker that releases or parks its task does not get it back for ever", async ({ repo }) => {
  await gateTarget(repo);
  await repo.add("released");
  await repo.add("parked");

  const { exitCode } = await run(
    repo,
    "case $MU_TASK in parked) git mu task park parked --why no;; *) git mu task release released;; esac",
  );

  expect(exitCode).toBe(7);
  expect((await repo.mu("task list")).items).toMatchObject(
    Array(2).fill({ substate: "parked", owner: null }),
  );
});

test("a command that cannot be run costs no task an attempt", async ({ repo }) => {
  await gateTarget(repo);
  await repo.add("t");

  const { exitCode, stdout } = await run(repo, "./missing.sh");

  expect([exitCode, (await repo.task("t")).substate]).toEqual([7, "todo"]);
  expect(stdout).toContain("could not be run");
});

test("work that a command leaves after closing its task is named", async ({ repo }) => {
  await gateTarget(repo);
  await repo.add("t");

  const { stderr } = await run(repo, `${COMMITS} && git mu task close t && echo late >late.txt`);

  const [ref] = /refs\/mu\/local\/rescue\/[\w/-]+/.exec(stderr);
  expect(await repo.files(ref)).toContain("late.txt");
});
