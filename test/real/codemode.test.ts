import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/cli-fixtures.ts";
import { scripted } from "../support/crew.mjs";
import { asAgent, worker } from "../support/driving.ts";
import { PROJECT } from "../support/fixtures.ts";

const DRIVER = readFileSync(join(PROJECT, "skills/git-mu/driver.js"), "utf8");

test("the driver script runs one wave in pi's codemode, and gives exit codes as data", {
  timeout: 600_000,
}, async ({ world, repo, crew, model }) => {
  await repo.add("parser");
  await repo.add("doomed");
  await repo.add("later", "--blocked-by", "parser");
  const script = worker(world, { "doomed:1": 'kill -9 "$AGENT"; exit 1' });
  const command = scripted(`export AGENT=$PPID; ${asAgent(script)}`);
  for (const name of ["w1", "w2"])
    await crew.spawn(repo, name, "--workspace", "--command", command);
  await repo.mu("agent spawn lead --cli pi --command", "pi --tools +codemode");

  const drive = async (code) => {
    model.script = ({ results }) =>
      results.length === 0 ? { tool: "codemode", input: { code } } : { text: results[0] };
    const { runs } = await repo.mu("agent send lead", "Run the driver.");
    const { lastText } = (await repo.mu("agent wait lead --after-runs", runs)).agents[0];
    expect(lastText).toMatch(/^Script completed/);
    return JSON.parse(lastText.match(/^\{.*/m)[0]);
  };

  const { tasks, ...wave } = await drive(DRIVER);

  expect(wave).toEqual({ step: "dispatch", exitCode: 0 });
  expect(tasks.toSorted((a, b) => a.exitCode - b.exitCode)).toMatchObject([
    { task: "parser", exitCode: 0, outcome: "done" },
    { task: "doomed", exitCode: 6, next: expect.stringContaining("agent resume") },
  ]);
  expect((await repo.task("later")).status).toBe("OPEN");
  const { stdout } = await repo.run("log --kind driver");
  expect(stdout).toMatch(/wave starts[\s\S]*wave ends: dispatch 0, .*doomed 6/);

  const refused = await drive(DRIVER.replace("tasks: [], //", `tasks: ["it's; touch x"], //`));
  expect(refused).toMatchObject({ exitCode: 2, error: expect.stringContaining("it's; touch x") });
});
