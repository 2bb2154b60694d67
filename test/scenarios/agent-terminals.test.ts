import { existsSync } from "node:fs";
import { expect } from "vitest";
import { test, until } from "../support/crew-fixtures.ts";

test("an agent that has left a shell is not listed as waiting", async ({ repo, crew }) => {
  await repo.mu("agent spawn gone --command", "git-mu agent signal ready; echo > out; exec sh");
  await until(() => existsSync(`${repo.path}/out`));
  await until(async () => (await crew.agent(repo, "gone")).state === "unknown");
});

test("a held prompt hides no error, and does not outlive its context", async ({ repo, crew }) => {
  await crew.spawn(repo, "worker");
  await repo.mu("agent send worker", "$ until [ -e go ]; do sleep 0.1; done; echo quota; false");
  await repo.mu("agent send worker next");
  repo.write({ go: "" });
  expect((await repo.run("agent wait worker --after-runs 0")).stderr).toMatch(/Run 1 .*quota/);

  await repo.mu("agent send worker", "$ sleep 600");
  await repo.mu("agent send worker stale");
  expect((await repo.run("agent send worker --fresh --force anew")).stderr).toContain("Dropped 1");
  await repo.mu("agent wait worker");
  expect(crew.prompts("worker").slice(-2)).toEqual(["/clear", "anew"]);
});

test("resume briefs an agent on the task that it owns now", async ({ repo, crew }) => {
  await repo.add("lexer");
  await repo.add("parser");
  const { pid } = await crew.spawn(repo, "worker");
  await repo.mu("task claim lexer --for worker");
  await repo.mu("agent send worker", "Do lexer");
  await repo.mu("task close lexer");
  await repo.mu("task claim parser --for worker");
  process.kill(pid, "SIGHUP");
  await until(async () => (await crew.agent(repo, "worker")).dead);

  await repo.mu("agent resume worker");

  expect(crew.prompts("worker")).toEqual(["Do lexer", expect.stringContaining("parser")]);
});

test("a link is removed after its CLI has gone", async ({ repo, world }) => {
  world.write({ "fake/claude": "#!/bin/sh\n" });
  await world.start("chmod", ["+x", "fake/claude"]);
  const home = repo.with({ CLAUDE_CONFIG_DIR: `${world.path}/claude` });
  await home.with({ PATH: `${world.path}/fake:${world.env.PATH}` }).mu("link claude");

  await home.mu("link claude --remove");

  expect(existsSync(`${world.path}/claude/skills/git-mu`)).toBe(false);
});
