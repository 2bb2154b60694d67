import {
  chmodSync,
  cpSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { PROJECT, range, test } from "../support/fixtures.ts";

test("an error names its cause and its fix, as text and as JSON", async ({ repo }) => {
  expect(await repo.run("task show ghost")).toMatchObject({
    exitCode: 3,
    stdout: "",
    stderr: "error: No task ghost in workstream app.\nNext: git mu task list -w app\n",
  });
  expect((await repo.attempt("task show ghost")).error).toEqual({
    error: "task_not_found",
    message: "No task ghost in workstream app.",
    nextSteps: [{ intent: "list the tasks", command: "git mu task list -w app" }],
    exitCode: 3,
  });
});

test("bad input is exit 2, and writes nothing", async ({ repo }) => {
  const tip = await repo.git("rev-parse refs/mu/ws/app");
  const cases = [
    [["task add Bad -t x"], "not a valid task name"],
    [["task add a"], "--title is required"],
    [["task add a -t x -i 101"], "from 1 to 100"],
    [["task add a -t x -e 1,5"], "must be a number"],
    [["task add a -t", "é".repeat(513)], "limit of 1 KB"],
    [["task add a -t x --impcat 3"], "Did you mean --impact"],
    [["task lst"], 'Did you mean "task list"'],
    [["task list -n -1"], "whole number"],
    [["task wait --timeout 10x"], "a duration"],
    [["log --tail 20"], "use -n"],
    [["workstream init ../x"], "not a valid workstream name"],
  ];

  for (const [args, cause] of cases) {
    expect((await repo.attempt(...args)).error).toMatchObject({
      exitCode: 2,
      message: expect.stringContaining(cause),
    });
  }
  expect(await repo.git("rev-parse refs/mu/ws/app")).toBe(tip);
});

test("outside a repository, help works and other verbs say why they cannot", async ({ world }) => {
  expect((await world.run("help task add")).stdout).toContain("--blocked-by");
  expect((await world.attempt("task list")).error).toMatchObject({
    error: "not_a_repository",
    exitCode: 2,
  });
});

test("stdin is read byte for byte, up to the limit", async ({ repo }) => {
  await repo.add("a");
  const note = (input) => repo.start("git", ["mu", "task", "note", "a", "-"], { input });
  const text = "\uFEFFone\r\n\ttwo \0 🎉\n\n";

  await note(text);
  await repo.mu("task note a", "- a list, not a flag");

  expect((await note("x".repeat(1024 * 1024 + 1))).stderr).toContain("limit of 1 MB");
  expect((await note(Buffer.from([0xff, 0xfe]))).stderr).toContain("not UTF-8");
  expect((await repo.mu("task notes a")).items.map(({ content }) => content)).toEqual([
    text,
    "- a list, not a flag",
  ]);
});

test("control characters never reach the terminal", async ({ repo }) => {
  const text = "a\x1b[2Jb\x9bc\rd\x07";
  await repo.with({ MU_AGENT_NAME: text }).mu("task add a -t", text, "--note", text);

  for (const command of [
    "task show a",
    "task show a --json",
    "task list",
    "state",
    "log",
    "task graph",
  ]) {
    expect((await repo.run(command)).stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  }
  expect(await repo.git("log -1 --format=%an%s refs/mu/ws/app")).not.toMatch(/\p{Cc}/u);
  expect((await repo.task("a")).title).toBe(text);
});

test("with 500 tasks and long notes, default output is small and says what it left out", async ({
  repo,
}) => {
  const notes = range(8).map((i) => ({ content: `${i} `.repeat(2000) }));
  repo.write({ "tasks.json": JSON.stringify(range(500).map((i) => ({ name: `t${i}`, notes }))) });
  await repo.mu("task import tasks.json");

  for (const [command, notice] of [
    ["task list", "50 of 500"],
    ["task next", "1 of 500"],
    ["state", "5 of 500"],
    ["task show t1", "5 of 8 notes"],
    ["task notes t1", "cut short"],
  ]) {
    const { stdout } = await repo.run(command);
    expect(stdout).toContain(notice);
    expect(stdout.length).toBeLessThan(command.includes("notes") ? 17_000 : 4000);
  }
  expect(await repo.mu("task list")).toMatchObject({ count: 50, total: 500 });
  expect(await repo.start("sh", ["-c", "git mu task export | head -c 1"])).toMatchObject({
    stderr: "",
  });
});

test("a read-only install keeps its code cache with the user, and survives a bad one", async ({
  world,
  repo,
}) => {
  const install = join(world.path, "install");
  for (const folder of ["bin", "dist"]) {
    cpSync(join(PROJECT, folder), join(install, folder), { recursive: true });
    chmodSync(join(install, folder), 0o555);
  }
  const before = readdirSync(install, { recursive: true });
  const user = repo.with({ PATH: `${install}/bin:${world.env.PATH}`, XDG_CACHE_HOME: undefined });
  const caches = join(world.env.HOME, ".cache", "git-mu");

  await user.mu("task list");
  const [build] = readdirSync(caches);
  const cache = join(caches, build, readdirSync(join(caches, build))[0]);
  // Its header stays whole, which is all that V8 checks.
  writeFileSync(cache, readFileSync(cache).fill("junk", 200));

  expect(await user.names("task list")).toEqual([]);
  expect(readFileSync(cache, "latin1")).not.toContain("junkjunk");
  const { mtime } = statSync(cache);
  writeFileSync(cache, "junk");
  utimesSync(cache, mtime, mtime);
  expect(await user.names("task list")).toEqual([]);
  expect(readFileSync(cache, "latin1")).not.toBe("junk");
  expect(await user.with({ HOME: "/dev/null" }).names("task list")).toEqual([]);
  expect(readdirSync(install, { recursive: true })).toEqual(before);
  for (const folder of ["bin", "dist"]) chmodSync(join(install, folder), 0o755);
});

test("the code cache that a sync leaves is one that Node takes", async ({
  world,
  repo,
  remote: _,
}) => {
  const caches = join(world.path, "cache/git-mu");
  await repo.with({ XDG_CACHE_HOME: join(caches, "..") }).mu("sync origin");
  const cache = join(caches, readdirSync(caches, { recursive: true }).at(-1));
  const load = `const [source, cachedData] = process.argv.slice(1).map((path) => fs.readFileSync(path));
    new vm.Script(source.toString("latin1"), { cachedData }).cachedDataRejected`;

  const { stdout } = await repo.start("node", [
    "-p",
    load,
    join(PROJECT, "dist/verbs/sync/main.js"),
    cache,
  ]);

  expect(stdout).toBe("false\n");
});
