import { expect } from "vitest";
import { needs, test, useNewGit } from "../support/fixtures.ts";
import { BROKEN, doneTasks, gateTarget, goodTasks, trailersOn } from "../support/shipping.ts";

test("landing works with SHA-256 and reftable, behind both hooks", async ({
  world,
  skip,
  task,
}) => {
  await useNewGit({ skip, task }, world);
  const flags = ["--object-format=sha256", "--ref-format=reftable"];
  const repo = await world.init("repo", ...flags);
  const remote = await world.addRemote(repo, "remote.git", ...flags);
  await remote.mu("hooks install --server");
  await repo.mu("workstream init app");
  await repo.mu("init --remote origin");
  await gateTarget(repo);
  await doneTasks(repo, { ...goodTasks("a", "b"), bad: { "bad.js": BROKEN } });

  expect((await repo.attempt("land")).json.landed).toEqual(["a", "b"]);
  expect(await trailersOn(remote)).toEqual(["a", "b"]);
});

test("landing works from a shallow clone, and from a sparse one's subfolder", async ({
  world,
  repo,
  remote,
}) => {
  await gateTarget(repo, undefined, { "src/a": "", "lib/a": "" });
  const other = await world.clone(`file://${remote.path}`, "other", "--depth=1", "--sparse");
  await other.git("sparse-checkout set src");
  await other.mu("workstream init app");
  await doneTasks(other, { ...goodTasks("a"), bad: { "lib/bad.js": BROKEN } });

  expect((await other.at("src").attempt("land")).json.landed).toEqual(["a"]);
  expect(await trailersOn(remote)).toEqual(["a"]);
});

test("progress shows on a terminal, and nowhere else", async ({ repo, skip, task }) => {
  const { stdout: version } = await repo.start("script", ["--version"]);
  needs({ skip, task }, version.includes("util-linux"), "util-linux's script");
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a", "b"));

  const onTerminal = await repo
    .with({ TERM: "xterm" })
    .start("script", ["-qec", "git mu land a", "/dev/null"]);
  const piped = await repo.run("land b");

  expect(onTerminal.stdout).toContain("Gate test on the batch up to a");
  expect(piped).toMatchObject({ stdout: expect.stringMatching(/^Landed b[^\n]*\n$/), stderr: "" });
});
