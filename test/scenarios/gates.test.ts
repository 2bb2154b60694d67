import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { decode } from "cborg";
import { describe, expect } from "vitest";
import { livenessOf, markProcess } from "../../src/system/process.ts";
import { test } from "../support/fixtures.ts";
import {
  BROKEN,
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
} from "../support/shipping.ts";

test("init infers the set-up, prints steps that run, and is safe to repeat", async ({
  world,
  repo,
  remote,
}) => {
  const lock = JSON.stringify({ lockfileVersion: 3, packages: {} });
  await repo.commit({ "package.json": "{}", "package-lock.json": lock, "src/a.js": "" });
  const inside = repo.at("src");

  const { stdout } = await inside.run("init --gate", "true; true # all of it");
  const before = [repo.read(".muconfig"), repo.read(".git/config")];
  await inside.mu("init --gate", "true; true # all of it");

  expect([repo.read(".muconfig"), repo.read(".git/config")]).toEqual(before);
  expect(before[0]).toMatch(/setup = npm ci\n\tkeep = node_modules/);
  await inside.mu("init --setup true");
  for (const [command] of stdout.matchAll(/(?<=^Next: ).*/gm)) {
    expect(await inside.start("sh", ["-c", command])).toMatchObject({ exitCode: 0 });
  }
  expect(await remote.files("main")).toContain(".muconfig");
  expect((await (await world.clone(remote, "other")).mu("gate list")).items[0].command).toBe(
    "true; true # all of it",
  );
});

test("a gate sees its commit, the target's kept paths, and nothing else", async ({
  world,
  repo,
}) => {
  await world.addRemote(repo);
  const look =
    'ls -A >"$HOME/seen"; echo "$GIT_DIR$GIT_INDEX_FILE" >"$HOME/variables"; mkdir -p cache junk; touch cache/a junk/a';
  const muconfig = `${gateSection("test", look)}[mu "workspace"]\nsetup = touch built\nkeep = cache\n`;
  await gateTarget(repo, muconfig, { ".gitignore": "junk\n" });
  await repo.commit({ ".muconfig": `${muconfig}keep = junk\n` });
  await repo.mu("gate run");
  repo.write({ "uncommitted.js": "" });

  const { stderr } = await repo
    .with({ GIT_DIR: ".git", GIT_INDEX_FILE: ".git/index" })
    .run("gate run");

  expect(stderr).toContain("uncommitted.js");
  const home = repo.at(repo.env.HOME);
  expect(home.read("seen").split("\n").sort().join(" ")).toBe(
    " .git .gitignore .muconfig README.md built cache check.sh",
  );
  expect(home.read("variables")).toBe("\n");
});

test("a set-up that fails, or edits a tracked file, fails the gate", async ({ repo }) => {
  for (const [setup, reason] of [
    ["exit 2", "setup: exit 2"],
    ["echo >README.md", "setup: changed tracked files: README.md"],
    [
      "git update-index --skip-worktree README.md && echo >README.md",
      "setup: changed tracked files: README.md",
    ],
  ]) {
    await repo.commit({
      ".muconfig": `${gateSection("test", "git checkout .")}[mu "workspace"]\nsetup = ${setup}\n`,
    });
    expect(await repo.attempt("gate run")).toMatchObject({
      exitCode: 8,
      json: { gates: [{ reason }] },
    });
  }
});

test.for(["SIGINT", "SIGKILL", "timeout", "exit"])(
  "no child of a gate outlives its %s",
  async (how, { repo }) => {
    const command = `(trap '' TERM; exec sleep 600) & echo $! >"$HOME/p" && mv "$HOME/p" "$HOME/pid"; until [ -f "$HOME/go" ]; do sleep 0.1; done`;
    await repo.commit({
      ".muconfig": gateSection("test", command, how === "timeout" ? "timeout = 2s" : ""),
    });
    const home = repo.at(repo.env.HOME);

    const run = repo.start("git-mu", ["gate", "run"]);
    await expect.poll(() => existsSync(join(home.path, "pid")), { timeout: 60_000 }).toBe(true);
    const child = markProcess(Number(home.read("pid")));
    if (how.startsWith("SIG")) run.child.kill(how);
    if (how === "exit") home.write({ go: "" });
    await run;

    await expect.poll(() => livenessOf(child), { timeout: 60_000 }).toBe("dead");
    expect((await repo.attempt("verify")).exitCode).toBe(how === "exit" ? 0 : 8);
    home.write({ go: "" });
    await repo.mu("gate run");
  },
);

test("gates run side by side, each in its own worktree", async ({ repo }) => {
  const meet =
    'touch "$HOME/slot-$MU_SLOT"; until [ $(ls "$HOME" | grep -c slot-) = 2 ]; do sleep 0.05; done';
  await repo.commit({ ".muconfig": gateSection("test", meet, "timeout = 60s") });

  const runs = await Promise.all([repo.mu("gate run"), repo.mu("gate run")]);

  expect(runs.map(({ passed }) => passed)).toEqual([true, true]);
  expect((await repo.mu("gate list")).items[0].runs).toHaveLength(2);
});

test("workers run the fast gates, a push needs all, and a slow run is reported", async ({
  repo,
}) => {
  const muconfig =
    gateSection("e2e", "sleep 0.1", "budget = 10ms") + gateSection("lint", "true", "fast = true");
  await repo.commit({ ".muconfig": muconfig });

  expect(namesIn((await repo.mu("gate run --fast")).gates)).toEqual(["lint"]);
  expect((await repo.attempt("verify")).exitCode).toBe(8);
  const { json, stderr } = await repo.attempt("push");

  expect(json.gates).toMatchObject([
    { name: "lint", reused: true },
    { name: "e2e", reused: false, overBudget: true },
  ]);
  expect(stderr).toContain("over its budget of 10ms");
  expect((await repo.run("gate list")).stdout).toMatch(
    /e2e \(slow, budget 10ms\).*\n.*passed.*\(over\)/,
  );
});

test("a failure cancels a pass until a later pass names it", async ({ repo }) => {
  await gateTarget(repo);
  duringGate(repo, "exit 1");

  await repo.attempt("gate run");
  const { exitCode, json } = await repo.attempt("verify");
  await repo.mu("gate run");

  expect([exitCode, json.gates[0].status]).toEqual([8, "failed"]);
  expect((await repo.mu("verify")).gates[0].record.supersedes).toEqual([json.gates[0].record.id]);
});

test("a pass belongs to a tree and a command, and only this clone's is reused", async ({
  world,
  repo,
  remote,
}) => {
  await gateTarget(repo);
  await repo.git("commit -q --allow-empty -m", "The same tree");
  expect((await repo.mu("verify")).verified).toBe(true);
  await repo.git("config mu.gate.test.command true");
  expect((await repo.attempt("verify")).json.gates.map(({ status }) => status)).toEqual([
    "passed",
    "missing",
  ]);

  await repo.mu("sync origin");
  const other = await world.clone(remote, "other");
  expect((await other.attempt("verify")).exitCode).toBe(8);
  expect((await other.mu("verify --fetch")).verified).toBe(true);
  await other.mu("sync origin");
  expect((await other.mu("push")).gates[0].reused).toBe(false);
});

test("a commit must pass the gate that it removes, unless that is retired", async ({
  repo,
  remote,
}) => {
  await gateTarget(repo);
  expect((await repo.attempt("push --retire-gate test --why Gone")).exitCode).toBe(2);
  const commit = await repo.commit({ ".muconfig": gateSection("test", "true"), "a.js": BROKEN });

  expect(await repo.attempt("push")).toMatchObject({ exitCode: 8, json: { pushed: false } });
  expect((await repo.attempt("push --retire-gate test")).exitCode).toBe(2);
  await repo.mu("push --retire-gate test --why", "Its service is gone");

  expect(await remote.git("rev-parse main")).toBe(commit);
  expect((await repo.mu("log --intent gate.retire")).items[0].text).toContain(
    "Its service is gone",
  );
  expect((await repo.mu("gate list")).retired).toMatchObject([
    { name: "test", why: "Its service is gone" },
  ]);
});

test("a clone with no local target branch still needs the target's gates", async ({
  world,
  repo,
  remote,
}) => {
  await gateTarget(repo);
  const other = await world.clone(remote, "other");
  await other.git("checkout -q --detach");
  await other.git("branch -D main");
  await other.commit({ ".muconfig": gateSection("easy", "true"), "a.js": BROKEN });

  expect((await other.attempt("gate run")).json.gates.at(-1)).toMatchObject({
    name: "test",
    result: "fail",
  });
});

test("push refuses a commit that is behind the target, before any gate", async ({
  repo,
  remote,
}) => {
  await gateTarget(repo);
  const tip = await remote.git("rev-parse main");
  await repo.git("commit -q --amend -m Rewritten");

  expect(await repo.attempt("push")).toMatchObject({
    exitCode: 4,
    error: { error: "behind_target" },
  });
  expect(await remote.git("rev-parse main")).toBe(tip);
});

test("no secret reaches a record or a note, and a second CBOR library reads the records", async ({
  repo,
}) => {
  await gateTarget(repo, `${MUCONFIG}[mu "workspace"]\ncopy = .env\n`, { ".gitignore": ".env\n" });
  repo.write({ ".env": 'DATABASE="s3cret-in-file"\n' });
  const leak =
    "API_KEY=s3cret-inline sh -c 'echo $API_KEY $NPM_TOKEN https://u:s3cret@example.com; cat .env; ! ls a.js'";
  await repo.git("config mu.gate.leak.command", leak);
  await doneTasks(repo, goodTasks("a"));

  await repo.with({ NPM_TOKEN: "s3cret-in-env" }).attempt("land");

  expect(await lastNote(repo, "a")).toContain(
    '[hidden] [hidden] https://example.com\nDATABASE="[hidden]"',
  );
  expect(await repo.git("log --text -p --glob=refs/mu/*")).not.toContain("s3cret");
  const [path] = await repo.files("refs/mu/gates/v1");
  const { stdout } = await repo.start("sh", [
    "-c",
    `git cat-file blob refs/mu/gates/v1:${path} | base64`,
  ]);
  const { tree, id } = decode(Buffer.from(stdout, "base64"), { strict: true });
  expect(path).toBe(`${tree.slice(0, 2)}/${tree.slice(2)}/${id}`);
  await repo.git("fsck --strict");
});

test("a gate that could be misread is refused, with the cause", async ({ repo }) => {
  const cases = [
    ['[mu "gate.test"]\ntimeout = 1m\n', "has no command"],
    [gateSection("test", "false", "command = true"), "two commands"],
    ['[mu "gate.test"]\ncommand = true; false\n', "unquoted ';'"],
    [gateSection("test", "true", "report = ../out.xml"), "inside the checkout"],
    ["[mu.gate]\ncommand = true\n", '[mu "gate.NAME"]'],
  ];
  for (const [muconfig, cause] of cases) {
    await repo.commit({ ".muconfig": muconfig });
    expect(await repo.attempt("gate run")).toMatchObject({
      exitCode: 2,
      error: { message: expect.stringContaining(cause) },
    });
  }
});

test.for(["\r\n", "\r"])(
  "a .muconfig with a byte-order mark and %j reads as a clean one",
  async (end, { repo }) => {
    await repo.commit({
      ".muconfig": `\ufeff${gateSection("test", "true", "timeout = 1m").replaceAll("\n", end)}`,
    });

    expect((await repo.mu("gate list")).items).toMatchObject([
      { command: "true", timeoutMs: 60_000 },
    ]);
  },
);

test("prove needs a pass without the fault, and the expected failure with it", async ({
  world,
  repo,
}) => {
  await gateTarget(repo, MUCONFIG, goodFile("a"));
  const patch = (line) => `--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-a\n+${line}\n`;
  world.write({
    caught: `\ufeff${patch("BROKEN").replaceAll("\n", "\r\n")}`,
    missed: patch("wrong"),
    junk: "no diff",
  });
  const prove = (file, text) =>
    repo.attempt("gate prove test --patch", `../${file}`, "--expect", text);

  expect((await prove("caught", "a.js:BROKEN")).exitCode).toBe(0);
  expect((await prove("caught", "other words")).json.reason).toContain("does not print");
  expect(await prove("missed", "x")).toMatchObject({
    exitCode: 8,
    json: { reason: "it passes with the fault" },
  });
  expect((await prove("junk", "x")).exitCode).toBe(2);
  duringGate(repo, "exit 1");
  expect((await prove("caught", "BROKEN")).json.reason).toContain("fails without the fault");
  expect(await repo.git("status --porcelain")).toBe("");
});

describe("with a report", () => {
  /** Each line of `list` is a folder, and each file in one is a test. */
  const RUNNER = `{ echo '<testsuite name="s">'
    for f in $(for d in $(cat list); do ls $d; done); do echo "<testcase name=\\"$f\\"/>"; done
    echo '</testsuite>'; } >junit.xml`;
  const withReport = (repo) =>
    gateTarget(repo, gateSection("test", "sh run.sh", "report = junit.xml"), {
      "run.sh": RUNNER,
      list: "old\n",
      "old/one": "one\n",
      "old/two": "two\n",
      "new/one": "1\n",
      "new/two": "2\n",
    });

  test("zero tests, a failed one, or no report is a failure; counts go in the record", async ({
    repo,
  }) => {
    await withReport(repo);
    expect((await repo.mu("verify")).gates[0].record.tests).toEqual({
      passed: 2,
      failed: 0,
      skipped: 0,
    });
    const writes = (xml) => `echo '<testsuite>${xml}</testsuite>' >junit.xml`;
    const cases = [
      [writes('<testcase name="a"><skipped/></testcase>'), "it ran no tests"],
      [writes('<testcase name="a"><failure/></testcase>'), "its report has 1 failed test"],
      [writes("<testcase"), "no readable report at junit.xml"],
      ["true", "no readable report at junit.xml"],
    ];
    for (const [script, reason] of cases) {
      await repo.commit({ "run.sh": script });
      expect((await repo.attempt("gate run")).json.gates[0].reason).toBe(reason);
    }
  });

  test("a test that a task removed is listed, and the batch lands", async ({ repo }) => {
    await withReport(repo);
    await doneTasks(repo, { ...goodTasks("a"), prune: { "old/two": null } });

    expect(await repo.mu("land")).toMatchObject({
      landed: ["a", "prune"],
      missingTests: [{ name: "s > two", removedBy: "prune" }],
      gateRuns: 2,
    });
  });

  test("a test that only the merge loses stops the batch", async ({ repo }) => {
    await withReport(repo);
    await doneTasks(repo, { ...goodTasks("a"), move: { list: "new\n" } });
    await repo.commit({ "old/three": "three\n" });

    const { exitCode, json } = await repo.attempt("land");

    expect(exitCode).toBe(8);
    expect(json).toMatchObject({
      ejected: [],
      stopped: { cause: "lost_tests" },
      missingTests: [{ name: "s > three", removedBy: null }],
    });
    expect(await trailersOn(repo)).toEqual([]);
    await repo.mu("land --max 1");
    expect(namesIn((await repo.attempt("land --max 1")).json.ejected)).toEqual(["move"]);
    expect(await trailersOn(repo)).toEqual(["a"]);
  });
});

test("a failure whose record is lost does not let the earlier pass count", async ({ repo }) => {
  await gateTarget(repo);
  duringGate(repo, "exit 1");
  await repo.attempt("gate run");
  const added = await repo.git("diff-tree -r refs/mu/gates/v1~ refs/mu/gates/v1");
  const oid = added.split(" ")[3];
  rmSync(join(repo.path, ".git/objects", oid.slice(0, 2), oid.slice(2)));

  expect((await repo.attempt("verify")).error.message).toContain(`${oid} is missing`);
  expect((await repo.run("doctor --deep")).stdout).toContain("The gate records cannot be read");
});
