import { expect } from "vitest";
import { CLIS, spawnCli, test } from "../support/cli-fixtures.ts";
import { addTasks } from "../support/driving.ts";
import { gateTarget, namesIn, trailersOn } from "../support/shipping.ts";

/** A model that knows nothing but its brief, and takes its last command from there. */
function followBrief({ prompt, results }) {
  const [, role, task] = /# (Task|Review) app\/([\w-]+)/.exec(prompt) ?? [];
  if (!task || results.length > 0) return { text: "Done." };
  const close = /^git mu task close .* --evidence /m.exec(prompt)[0];
  const content = task === "two" && !prompt.includes("Why it came back") ? "BROKEN" : task;
  const commit = `echo ${content} >${task}.js && git add -A && git commit -qm ${task} && `;
  return { run: `${role === "Task" ? commit : ""}${close} "by $MU_AGENT_NAME"` };
}

test("a crew of pi, Claude Code and Codex drains a graph", { timeout: 600_000 }, async ({
  repo,
  crew,
  model,
}) => {
  model.script = followBrief;
  await gateTarget(repo);
  await addTasks(repo, [
    { name: "one" },
    { name: "two" },
    { name: "three" },
    { name: "check", reviews: "one", blockedBy: ["one"] },
    { name: "four", blockedBy: ["one", "three"] },
    { name: "five", blockedBy: ["three"] },
  ]);
  // Codex asks once in each home whether to trust our hooks, which only a person may answer.
  await spawnCli(crew, repo, "first-use", "codex");
  await repo.mu("agent close first-use");

  const result = await repo.mu("run --workers 3 --timeout 8m --cli", CLIS.join());

  expect(result).toMatchObject({ outcome: "drained", closed: ["check"] });
  expect(namesIn(result.sentBack)).toEqual(["two"]);
  expect([...new Set(await trailersOn(repo))].sort()).toEqual([
    "five",
    "four",
    "one",
    "three",
    "two",
  ]);
  const agents = (await repo.mu("agent list")).items;
  expect(agents.slice(0, 3).map(({ cli, runs }) => [cli, runs > 0])).toEqual(
    CLIS.map((cli) => [cli, true]),
  );
  expect((await repo.task("check")).owner).not.toBe((await repo.task("one")).owner);
  // Each task began in a fresh context.
  for (const { prompts } of model.turns)
    expect(prompts.filter((prompt) => /# (Task|Review) app/.test(prompt)).length).toBeLessThan(2);
});

test("a new agent at a dialog ends the run, and no more are spawned", async ({
  repo,
  crew: _crew,
  model,
}) => {
  await addTasks(repo, [{ name: "one" }, { name: "two" }]);

  const { exitCode, json } = await repo.attempt("run --workers 1 --cli codex");

  expect(exitCode).toBe(7);
  expect(json.needs).toMatchObject([
    { task: "one", nextSteps: [{ command: "git mu agent attach app/worker-1" }] },
  ]);
  expect(await repo.names("agent list")).toEqual(["worker-1"]);
  expect(await repo.names("task next -n 0")).toEqual(["one", "two"]);
  expect(model.turns).toEqual([]);
});
