import { expect } from "vitest";
import { test } from "../support/fixtures.ts";

test("a task is added with its fields, and shown with its edges and notes", async ({ repo }) => {
  await repo.add(
    "parser",
    "-i",
    80,
    "-e",
    0.5,
    "--files",
    "src/*.{ts,js},docs/**",
    "--note",
    "Mind tabs",
  );
  await repo.add("cache", "-b", "parser");

  const { task, blockers, dependents, notes } = await repo.mu("task show parser");

  expect(task).toMatchObject({
    name: "parser",
    workstream: "app",
    status: "OPEN",
    substate: "todo",
    owner: null,
    roi: 160,
    files: ["src/*.{ts,js}", "docs/**"],
    commits: [],
    landed: null,
  });
  expect(blockers).toEqual([]);
  expect(dependents).toMatchObject([{ name: "cache", blockedBy: ["parser"] }]);
  expect(notes).toEqual([{ author: "Test User", content: "Mind tabs", createdAt: task.createdAt }]);
  expect(await repo.git("log --format=%s refs/mu/ws/app")).toBe(
    "add cache: Do cache\nadd parser: Do parser\ninit workstream app",
  );
});

test("a title in any script gets a name, and a repeated title gets another", async ({ repo }) => {
  const nameFor = async (title) => (await repo.mu("task add -t", title)).task.name;

  expect(await nameFor("Café: don't crash!")).toBe("cafe-dont-crash");
  expect(await nameFor("Café: don't crash!")).toBe("cafe-dont-crash-2");
  expect(await nameFor("修复登录")).toMatch(/^task-[0-9a-f]{8}$/);
});

test("next orders by impact over effort, then by the work that a task unblocks", async ({
  repo,
}) => {
  await repo.add("alone");
  await repo.add("opens-one");
  await repo.add("opens-chain");
  await repo.add("cheap", "-e", 0.1);
  await repo.add("proposal", "--triage", "-i", 100);
  await repo.add("a", "-b", "opens-one");
  await repo.add("b", "-b", "opens-chain");
  await repo.add("c", "-b", "b");

  expect(await repo.names("task next -n 0")).toEqual([
    "cheap",
    "opens-chain",
    "opens-one",
    "alone",
  ]);
  expect(await repo.mu("task next")).toMatchObject({ count: 1, total: 4 });
});

test("a cycle is refused with its path", async ({ repo }) => {
  await repo.add("a");
  await repo.add("b", "-b", "a");
  await repo.add("c", "-b", "b");

  const { exitCode, error } = await repo.attempt("task block a --by c");

  expect(exitCode).toBe(4);
  expect(error.message).toContain("a -> c -> b -> a");
  expect((await repo.attempt("task block a --by a")).exitCode).toBe(4);
  expect((await repo.mu("task unblock c --by b")).task.blockedBy).toEqual([]);
  expect((await repo.mu("task block a --by c")).task.blockedBy).toEqual(["c"]);
});

test("a task goes from triage to closed, and frees what waited on it", async ({ repo }) => {
  await repo.add("first", "--triage");
  await repo.add("second", "-b", "first");
  const after = async (...args) => (await repo.mu(...args)).task.substate;

  expect((await repo.attempt("task claim first")).exitCode).toBe(4);
  expect(await after("task accept first")).toBe("todo");
  expect(await after("task park first --why", "Not this week")).toBe("parked");
  expect(await after("task unpark first")).toBe("todo");
  expect((await repo.attempt("task claim second")).error.error).toBe("task_blocked");
  expect(await repo.mu("task close second --if-ready")).toMatchObject({ waitingOn: ["first"] });
  expect((await repo.mu("task claim --next --for w1")).task).toMatchObject({
    name: "first",
    owner: "w1",
  });
  expect((await repo.attempt("task claim first --for w2")).error.error).toBe("task_owned");
  expect((await repo.mu("task release first")).task).toMatchObject({
    substate: "todo",
    owner: null,
  });
  expect((await repo.mu("task close first")).unblocked).toEqual(["second"]);
  expect(await after("task open first")).toBe("todo");
  expect(await repo.names("task next -n 0")).toEqual(["first"]);
});

test("a named agent may repeat its claim, but git's user may not", async ({ repo }) => {
  await repo.add("a");
  await repo.add("b");
  await repo.mu("task claim a --for w1");
  await repo.mu("task claim b");

  expect((await repo.with({ MU_AGENT_NAME: "w1" }).attempt("task claim a")).exitCode).toBe(0);
  expect((await repo.attempt("task claim b")).exitCode).toBe(4);
});

test("a second bare close after wontfix changes nothing", async ({ repo }) => {
  await repo.add("a");
  expect((await repo.attempt("task close a --as wontfix")).exitCode).toBe(2);
  await repo.mu("task close a --as wontfix --why", "Not needed");
  const tip = await repo.git("rev-parse refs/mu/ws/app");

  expect(await repo.mu("task close a")).toMatchObject({
    changed: false,
    task: { substate: "wontfix" },
  });
  expect(await repo.git("rev-parse refs/mu/ws/app")).toBe(tip);
});

test("a renamed task keeps its edges and notes", async ({ repo }) => {
  await repo.add("a", "--note", "kept");
  await repo.add("b", "-b", "a");

  expect((await repo.attempt("task update a --rename b")).exitCode).toBe(4);
  await repo.mu("task update a --rename z -i 7");

  expect((await repo.task("b")).blockedBy).toEqual(["z"]);
  expect(await repo.mu("task show z")).toMatchObject({
    task: { impact: 7 },
    notes: [{ content: "kept" }],
  });
  expect((await repo.attempt("task show a")).exitCode).toBe(3);
});

test("delete previews until --yes", async ({ repo }) => {
  await repo.add("a", "--note", "going");
  await repo.add("b", "-b", "a");

  expect(await repo.mu("task delete a")).toMatchObject({
    deleted: false,
    notes: 1,
    dependents: ["b"],
  });
  expect(await repo.names("task list")).toEqual(["a", "b"]);
  await repo.mu("task delete a --yes");
  await repo.add("a");

  expect(await repo.names("task next -n 0")).toEqual(["b", "a"]);
  expect((await repo.mu("task notes a")).total).toBe(0);
});

test("list filters, and tree and graph draw the edges", async ({ repo }) => {
  await repo.mu("task add a -t", 'Say "hi" <b>');
  await repo.add("b", "-b", "a", "--labels", "ui");
  await repo.add("c", "-b", "a,b");
  await repo.mu("task claim a --for w1");

  expect(await repo.names("task list --status open")).toEqual(["b", "c"]);
  expect(await repo.names("task list --owner w1")).toEqual(["a"]);
  expect(await repo.names("task list --grep HI")).toEqual(["a"]);
  expect(await repo.names("task list --label ui")).toEqual(["b"]);
  expect((await repo.run("task tree c")).stdout).toMatch(
    /^c .*\n {2}a .*\n {2}b .*\n {4}a \(above\)\n$/,
  );
  expect((await repo.run("task graph --format dot")).stdout).toContain('"a" -> "b";');
  expect((await repo.run("task graph")).stdout).toContain("Say #34;hi#34; #60;b#62;");
});

test("the workstream comes from the name, the flag, the environment, or being the only one", async ({
  repo,
}) => {
  await repo.add("here");
  await repo.add("scratch/aside");
  expect(await repo.names("task list")).toEqual(["here"]);
  await repo.mu("workstream init other");

  const { exitCode, error } = await repo.attempt("task list");

  expect([exitCode, error.message]).toEqual([2, expect.stringContaining("app, other")]);
  expect(await repo.names("-w app task list")).toEqual(["here"]);
  expect(await repo.with({ MU_WORKSTREAM: "scratch" }).names("task list")).toEqual(["aside"]);
  expect((await repo.task("app/here")).workstream).toBe("app");
  expect((await repo.attempt("task add x -t X -w nowhere")).exitCode).toBe(3);
  expect(await repo.names("workstream list")).toEqual(["app", "other", "scratch"]);
});

test("state groups the tasks, and its Next line runs as printed", async ({ repo }) => {
  await repo.add("ready");
  await repo.add("waiting", "-b", "ready");
  await repo.add("idea", "--triage");

  expect(await repo.mu("state")).toMatchObject({
    workstream: "app",
    counts: { total: 3, ready: 1, blocked: 1, triage: 1 },
    ready: [{ name: "ready" }],
    blocked: [{ name: "waiting" }],
    triage: [{ name: "idea" }],
  });
  const [, next] = /^Next: (.*)$/m.exec((await repo.run()).stdout);
  expect((await repo.start("sh", ["-c", next])).exitCode).toBe(0);
  expect((await repo.mu("state")).inProgress).toMatchObject([{ name: "ready" }]);
});

test("an empty state points to init", async ({ world }) => {
  const repo = await world.init();

  expect(await repo.run("state")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Next: git mu init"),
  });
});

test("the log reads oldest first, filters, and resumes from a cursor", async ({ repo }) => {
  await repo.add("a");
  const { cursor } = await repo.mu("log");
  await repo.mu("log --kind driver", "Wave 1");
  await repo.mu("task close a");
  const intents = async (command) => (await repo.mu(command)).items.map(({ intent }) => intent);

  expect(await intents("log")).toEqual(["workstream.init", "task.add", "log.append", "task.close"]);
  expect(await intents(`log --since ${cursor}`)).toEqual(["log.append", "task.close"]);
  expect(await intents("log --intent task")).toEqual(["task.add", "task.close"]);
  expect(await repo.mu("log --kind driver")).toMatchObject({
    items: [{ text: "Wave 1", actor: "Test User" }],
  });
  expect(await repo.mu("log -n 1")).toMatchObject({ count: 1, total: 4 });
});

test("an umbrella over many tasks lists them all, except in state, which stays small", async ({
  repo,
}) => {
  const parts = Array.from({ length: 120 }, (_, i) => `t${i}`);
  repo.write({
    "../plan.json": JSON.stringify([
      ...parts.map((name) => ({ name })),
      { name: "all", blockedBy: parts },
    ]),
  });
  await repo.mu("task import ../plan.json");

  const [shown] = (await repo.mu("state")).blocked;

  expect((await repo.task("all")).blockedBy).toEqual(parts);
  expect([shown.blockedBy.length, shown.blockerCount]).toEqual([50, 120]);
});
