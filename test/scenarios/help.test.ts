import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { commandsPage, readSections } from "../../bin/reference.mjs";
import { parseArguments } from "../../src/cli/arguments.ts";
import { splitVerb } from "../../src/cli/split-verb.ts";
import { parseInput } from "../../src/verbs/input.ts";
import { PROJECT, range, test } from "../support/fixtures.ts";

test("docs/commands.md is in step with the verbs", () => {
  const page = readFileSync(join(PROJECT, "docs", "commands.md"), "utf8");

  expect(page, "docs/commands.md is out of date: run `npm run docs`").toBe(
    commandsPage(readSections()),
  );
});

test("every verb has an example, and each example parses as a shell would split it", async ({
  world,
}) => {
  const examples = [];
  for (const verb of readSections().flatMap(([, verbs]) => verbs)) {
    const { name } = verb;
    expect(verb.examples.length, `${name} needs an example`).toBeGreaterThan(0);
    examples.push(...verb.examples.map((example) => ({ name, verb, example })));
  }
  const script = examples.map(
    ({ example }) => `printf '%s\\0' ${example.replace(/ [<>|] \S+$/, "")}; printf '\\1'`,
  );
  const { stdout, stderr } = await world.start("bash", ["-c", script.join("\n")]);
  expect(stderr).toBe("");

  for (const [i, { name, verb, example }] of examples.entries()) {
    const words = stdout.split("\x01")[i].split("\0").slice(0, -1);
    const split = splitVerb(words.map((word) => (word === "-" ? "what stdin holds" : word)));
    expect(split.name, example).toBe(name);
    const parsed = parseArguments(name, verb, split.rest).then((raw) =>
      parseInput(verb.input, raw),
    );
    await expect(parsed, example).resolves.toBeDefined();
  }
});

test("a mistyped verb, flag or name gets a suggestion", async ({ repo }) => {
  // Enough tasks for a snapshot, and then changes on top of it.
  const tasks = [...range(200).map((i) => `t${i}`), "parser", "lexer"].map((name) => ({ name }));
  repo.write({ "plan.json": JSON.stringify(tasks) });
  await repo.mu("task import plan.json");
  await repo.mu("task update lexer --rename scanner");
  await repo.mu("task claim t1 --for worker-1 --workspace");
  await repo.git("config mu.gate.test.command true");
  const cases = {
    "tsak list": '"task list"',
    "task clam parser": '"task claim"',
    "claim parser": '"task claim"',
    "lnad parser": '"land"',
    "task frobnicate": undefined,
    "task list --stauts OPEN": "--status",
    "task show parsre": "parser",
    "task show app/scan": "scanner",
    "task block parser --by t7,scaner": "scanner",
    "task show lexr": undefined,
    "task list -w apq": "app",
    "task note ap1/parser hello": "app",
    "workspace path wroker-1": "worker-1",
    "gate run --gate tset": "test",
  };

  for (const [command, guess] of Object.entries(cases)) {
    const { message } = (await repo.attempt(command)).error;
    expect(/Did you mean (.*)\?/.exec(message)?.[1], `${command}: ${message}`).toBe(guess);
  }
});

test("bare git mu gives the first step, and then the state in 80 columns", async ({ world }) => {
  const repo = await world.init();
  expect((await repo.run()).stdout).toContain("Next: git mu init");
  await repo.mu("workstream init app");
  await repo.mu("task add wide -t", "漢".repeat(60));

  const { stdout } = await repo.run();

  expect(stdout).toBe((await repo.run("state")).stdout);
  const widths = stdout.split("\n").map((line) => line.replaceAll("漢", "xx").length);
  expect(Math.max(...widths)).toBeOneOf([79, 80]);
  const watching = repo.run("--watch");
  await expect.poll(() => watching.output.stdout, { timeout: 60_000 }).toBe(stdout);
  watching.child.kill();
});

test("no other verb loads the MCP server, the library or completion", async ({ world, repo }) => {
  world.write({
    "trace.cjs": `const fs = require("node:fs"), read = fs.readFileSync;
      fs.readFileSync = (path, ...rest) => (console.error(path), read(path, ...rest));`,
  });
  const traced = repo.with({ NODE_OPTIONS: `--require ${join(world.path, "trace.cjs")}` });
  const bundles = async (...args) => (await traced.run(...args)).stderr.match(/(?<=\/dist\/).*/g);

  for (const command of ["task add a -t A", "state", "task next"]) {
    expect(await bundles(command)).toEqual([expect.stringMatching(/^verbs\/[a-z-]+\/main\.js$/)]);
  }
  // One that waits must not need a file that an upgrade may have removed meanwhile.
  expect(await bundles("log --wait --timeout 0.01")).toEqual(["cli.js"]);
  expect(await bundles("mcp")).toContain("mcp.js");
  expect(await bundles("__complete", "git mu ta")).toContain("completion.js");
});
