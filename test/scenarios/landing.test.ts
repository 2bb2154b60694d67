import { describe, expect } from "vitest";
import { range, test } from "../support/fixtures.ts";
import {
  BROKEN,
  CHECK,
  commitOn,
  doneTasks,
  duringGate,
  gateSection,
  gateTarget,
  goodFile,
  goodTasks,
  lastNote,
  MUCONFIG,
  namesIn,
  trailersOn,
  writeScript,
} from "../support/shipping.ts";

test("a task goes from its workspace to the remote, and a second clone sees it landed", async ({
  world,
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await repo.mu("init --remote origin");
  await repo.add("parser");
  const { commits } = await repo.finish("parser", goodFile("parser"));

  const result = await repo.mu("land");

  expect(result).toMatchObject({ landed: ["parser"], ejected: [], held: [], gateRuns: 1 });
  expect(await remote.git("rev-parse main")).toBe(result.commit);
  expect(await remote.git("log -1 --format=%B main")).toBe(
    `Do parser\n\nMu-Task: app/parser\nMu-Work: ${commits[0]}`,
  );
  for (const place of [repo, remote]) expect(await place.git("for-each-ref refs/mu/work")).toBe("");
  const other = await world.clone(remote, "other");
  await other.mu("init --remote origin");
  expect((await other.task("parser")).landed).toBe(result.commit);
  expect((await other.mu("verify")).verified).toBe(true);
  expect(await repo.mu("land")).toMatchObject({ landed: [], commit: null, gateRuns: 0 });
});

test("16 good tasks land with one gate run, and the 17th waits for the next batch", async ({
  repo,
  remote,
}) => {
  await gateTarget(repo);
  const names = range(17).map((i) => `t${i}`);
  await doneTasks(repo, goodTasks(...names));

  const result = await repo.mu("land");

  expect(result).toMatchObject({ landed: names.slice(0, 16), gateRuns: 1, more: true });
  expect(namesIn(result.held)).toEqual(["t16"]);
  expect(await trailersOn(remote)).toEqual(names.slice(0, 16));
  expect(await remote.git("for-each-ref refs/mu")).toBe("");
});

test("of six tasks one conflicts and two fail only together; the rest land", async ({
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, {
    ...goodTasks("a", "left"),
    clash: { "a.js": "other\n" },
    ...goodTasks("b", "right", "c"),
  });

  const preview = await repo.mu("land --dry-run");
  expect(preview).toMatchObject({
    batch: ["a", "left", "b", "right", "c"],
    landed: [],
    gateRuns: 0,
  });
  expect(namesIn(preview.ejected)).toEqual(["clash"]);
  expect((await repo.task("clash")).substate).toBe("done");

  const { exitCode, json } = await repo.attempt("land");

  expect(exitCode).toBe(8);
  expect(json.landed).toEqual(["a", "left", "b", "c"]);
  expect(await remote.files("main")).not.toContain("right.js");
  expect(await lastNote(repo, "clash")).toMatch(/conflicts in a\.js.*after a, left/s);
  expect(await lastNote(repo, "right")).toMatch(/fails gate test \(exit 1\).*after a, left, b\./s);
  expect(await repo.task("right")).toMatchObject({ substate: "todo", owner: null });
});

test("a conflict with a culprit is no conflict, and a conflict alone is exit 4", async ({
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, { bad: { "a.js": BROKEN }, ...goodTasks("a") });

  const { json } = await repo.attempt("land");
  expect(json.landed).toEqual(["a"]);
  expect(await lastNote(repo, "bad")).toContain("./a.js:BROKEN");

  await doneTasks(repo, { late: { "a.js": "late\n" } });
  expect(await repo.attempt("land")).toMatchObject({ exitCode: 4, json: { gateRuns: 0 } });
  expect(await trailersOn(remote)).toEqual(["a"]);
});

test("a failure that does not repeat is flaky, and blames nobody", async ({ repo, remote }) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a", "b"));
  duringGate(repo, "exit 3");

  const result = await repo.mu("land");

  expect(result).toMatchObject({ landed: ["a", "b"], flaky: [{ gate: "test", reason: "exit 3" }] });
  expect(await trailersOn(remote)).toEqual(["a", "b"]);
});

describe("nothing is pushed", () => {
  test("with no gate", async ({ repo, remote }) => {
    await doneTasks(repo, goodTasks("a"));
    expect(await repo.attempt("land")).toMatchObject({ exitCode: 8, error: { error: "no_gate" } });
    expect(await trailersOn(remote)).toEqual([]);
  });

  test("for a task that makes the gate exit 127, hang, or change a tracked file", async ({
    repo,
    remote,
  }) => {
    await gateTarget(repo);
    await doneTasks(repo, {
      missing: { "check.sh": "no-such-program\n" },
      hangs: { "check.sh": "sleep 600\n", ".muconfig": `${MUCONFIG}timeout = 0.2\n` },
      edits: { "check.sh": "echo more >>README.md && git commit -qam Sneak\n" },
    });

    const { exitCode, json } = await repo.attempt("land");

    expect(exitCode).toBe(8);
    expect(json.ejected.map(({ reason }) => reason)).toEqual([
      "fails gate test (exit 127)",
      expect.stringContaining("timed out"),
      "fails gate test (changed tracked files: README.md)",
    ]);
    expect(await trailersOn(remote)).toEqual([]);
  });

  test("for a task that edits the gate, loosens a rule or touches a protected path", async ({
    repo,
    remote,
  }) => {
    const protect = '[mu "land"]\nprotect = check.sh, ci/\n';
    await gateTarget(repo, MUCONFIG + protect);
    await doneTasks(repo, {
      softens: { ".muconfig": gateSection("test", "true") + protect },
      deletes: { ".muconfig": null },
      opens: { ".muconfig": MUCONFIG },
      garbles: { ".muconfig": "[mu\n" },
      script: { "check.sh": "true\n" },
      hidden: { "ci/.deep/run": "true\n" },
    });

    const { exitCode, json } = await repo.attempt("land");

    expect(exitCode).toBe(8);
    expect(json.ejected.map(({ reason }) => reason)).toEqual(
      ["gate test", "gate test", "mu.land.protect", "breaks", "check.sh", "ci/.deep/run"].map(
        (text) => expect.stringContaining(text),
      ),
    );
    expect(await trailersOn(remote)).toEqual([]);
  });

  test("onto a red target, which blames no task, until the fix lands", async ({ repo, remote }) => {
    await gateTarget(repo);
    await repo.commit({ "old.js": BROKEN });
    await repo.git("push --no-verify");
    await doneTasks(repo, goodTasks("a", "b"));

    const { exitCode, json } = await repo.attempt("land");

    expect(exitCode).toBe(8);
    expect(json).toMatchObject({ landed: [], ejected: [], stopped: { cause: "red_target" } });
    await doneTasks(repo, { fix: { "old.js": null } });
    await repo.mu("land");
    expect(await trailersOn(remote)).toEqual(["a", "b", "fix"]);
  });

  test("on a machine that has broken since the target passed", async ({ repo, remote }) => {
    await gateTarget(repo, MUCONFIG, { "check.sh": `[ -z "$DOWN" ] || exit 127\n${CHECK}` });
    await doneTasks(repo, goodTasks("a", "b", "c"));

    const { json } = await repo.with({ DOWN: "1" }).attempt("land");

    expect(json).toMatchObject({ ejected: [], stopped: { cause: "red_target" } });
    expect(await trailersOn(remote)).toEqual([]);
    expect((await repo.mu("land")).landed).toEqual(["a", "b", "c"]);
  });

  test("or called landed, if the remote refuses", async ({ repo, remote }) => {
    await gateTarget(repo);
    await doneTasks(repo, goodTasks("a"));
    writeScript(remote, "hooks/pre-receive", "echo protected branch; exit 1");

    const { exitCode, error } = await repo.attempt("land");

    expect(exitCode).toBe(9);
    expect(error.message).toContain("protected branch");
    expect((await repo.task("a")).landed).toBeNull();
  });
});

test("a task may add a gate, and its changes outside --files are reported", async ({ repo }) => {
  await gateTarget(repo);
  await doneTasks(repo, {
    lint: { ".muconfig": MUCONFIG + gateSection("lint", "true"), "src/a.js": "a\n" },
  });
  await repo.mu("task update lint --files src");

  expect(await repo.mu("land")).toMatchObject({
    landed: ["lint"],
    outside: [{ name: "lint", paths: [".muconfig"] }],
  });
  expect(namesIn((await repo.mu("verify")).gates)).toEqual(["test", "lint"]);
});

test("a local target moves only if the user's edits are not in the way", async ({ repo }) => {
  await gateTarget(repo);
  await doneTasks(repo, { docs: { "README.md": "New\n" } });
  await repo.git("config merge.autoStash true");
  repo.write({ "README.md": "Mine\n" });

  expect(await repo.attempt("land")).toMatchObject({
    exitCode: 4,
    error: { error: "target_busy" },
  });
  expect(repo.read("README.md")).toBe("Mine\n");
  expect((await repo.task("docs")).landed).toBeNull();

  await repo.git("checkout -q --detach");
  expect((await repo.mu("land")).landed).toEqual(["docs"]);
  expect(await repo.git("show main:README.md")).toBe("New");
  expect(repo.read("README.md")).toBe("Mine\n");
});

test("if the target moves during the gate, the batch is built and gated again", async ({
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  const theirs = await commitOn(remote, "main", goodFile("theirs"));
  duringGate(repo, `git -C ${remote.path} update-ref refs/heads/main ${theirs}`);

  const result = await repo.mu("land");

  expect(result).toMatchObject({ landed: ["a"], gateRuns: 2 });
  expect(await remote.git("rev-parse main^")).toBe(theirs);
});

test("a land that is killed after its push marks each task once when run again", async ({
  world,
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a", "b"));
  writeScript(remote, "hooks/post-receive", `kill -9 $(cat ${world.path}/pid)`);

  const killed = repo.start("git-mu", ["land"]);
  world.write({ pid: `${killed.child.pid}` });
  expect((await killed).signal).toBe("SIGKILL");
  expect((await repo.task("a")).landed).toBeNull();

  expect(await repo.mu("land")).toMatchObject({ landed: ["a", "b"], gateRuns: 0, commit: null });
  expect((await repo.task("a")).landed).toBe(await remote.git("rev-parse main^"));
  expect(await trailersOn(remote)).toEqual(["a", "b"]);
});

test("a lock that a killed push left on the tracking ref clears by itself", async ({
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  const lock = ".git/refs/remotes/origin/main.lock";
  await repo.git("update-ref refs/remotes/origin/main origin/main^");
  repo.write({ [lock]: "" });
  await repo.start("touch", ["-t", "202001010000", lock]);

  expect(await repo.mu("land")).toMatchObject({ landed: ["a"] });
  expect(await repo.git("rev-parse origin/main")).toBe(await remote.git("rev-parse main"));
});

test("lands that run at once, here and in another clone, land each task once", async ({
  world,
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a", "b", "c"));
  await repo.mu("sync origin");
  const other = await world.clone(remote, "other");
  await other.git("config user.name Other");
  await other.mu("init --remote origin");

  await Promise.all([repo.mu("land"), repo.mu("land"), other.mu("land")]);

  expect(await trailersOn(remote)).toEqual(["a", "b", "c"]);
  for (const clone of [repo, other]) {
    await clone.mu("sync");
    expect((await clone.task("c")).landed).toBe(await remote.git("rev-parse main"));
    expect((await clone.mu("state")).conflicts).toEqual([]);
  }
});

test("work that reached the target by hand is known by its content", async ({ repo }) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  const byHand = await repo.commit({ ...goodFile("a"), ...goodFile("more") });

  expect(await repo.mu("land")).toMatchObject({ landed: ["a"], gateRuns: 0 });
  expect((await repo.task("a")).landed).toBe(byHand);
});

test("work that was merged by hand and then undone does not land a second time", async ({
  repo,
}) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  const [head] = (await repo.task("a")).commits;
  await repo.git("merge --ff-only", head);
  await repo.commit({ "a.js": null });

  expect(await repo.mu("land")).toMatchObject({ landed: ["a"], commit: null });
  expect((await repo.task("a")).landed).toBe(head);
});

test("a commit's message cannot pass another task off as landed", async ({ repo }) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("victim"));
  const [head] = (await repo.task("victim")).commits;
  await repo.add("poser");
  const message = `Pose\n\n    Mu-Task: app/victim\n* Mu-Work: ${head}\n`;
  await repo.mu(
    "task close poser --commits",
    await commitOn(repo, "main", goodFile("poser"), message),
  );

  await repo.mu("land poser");
  await repo.mu("land");

  expect(await repo.files()).toContain("victim.js");
});

test.for([
  ["merged", "merge --no-ff --no-edit"],
  ["squashed with git's message", "merge --squash", "commit --no-edit"],
  ["squashed with a new message", "merge --squash", "commit -m Wave"],
])("a batch on a branch is held until it is %s", async ([, ...merge], { repo, remote }) => {
  await gateTarget(repo, `${MUCONFIG}[mu]\nland = branch\n`);
  await repo.add("a");
  await repo.add("b", "-b", "a");
  await repo.finish("a", { "a.js": "first\n" });
  await repo.finish("b", { "a.js": "second\n" });

  const { branch, commit, landed, held } = await repo.mu("land");

  expect([landed, namesIn(held)]).toEqual([[], ["a", "b"]]);
  expect(await trailersOn(remote, branch)).toEqual(["a", "b"]);
  expect(await repo.mu("land")).toMatchObject({ landed: [], commit: null, gateRuns: 0 });

  await repo.git(merge[0], commit);
  if (merge[1]) await repo.git(merge[1]);
  await repo.git("push origin main", `:${branch}`);
  expect(await repo.mu("land")).toMatchObject({ landed: ["a", "b"], held: [], gateRuns: 0 });
});

test("--branch never overwrites a branch, and never names the target", async ({ repo, remote }) => {
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  const theirs = await commitOn(remote, "main", goodFile("theirs"));
  await remote.git("branch wave", theirs);

  expect((await repo.attempt("land --branch wave")).exitCode).toBe(4);
  expect((await repo.attempt("land --branch main")).exitCode).toBe(2);
  expect(await remote.git("rev-parse wave")).toBe(theirs);
});
