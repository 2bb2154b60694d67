import { expect, onTestFinished } from "vitest";
import { spawnCli, test } from "../support/cli-fixtures.ts";
import { connectMcp } from "../support/faces.mjs";

const call = (tool, input) => `CALL: mcp__git-mu__${tool} ${JSON.stringify(input)}`;

test("Claude Code claims and closes a task through git mu mcp", async ({
  world,
  repo,
  crew,
  model,
}) => {
  await repo.add("parser");
  await repo.mu("link claude");
  const settings = JSON.parse(world.read("home/.claude/settings.json"));
  settings.permissions.allow = ["mcp__git-mu"];
  world.write({ "home/.claude/settings.json": JSON.stringify(settings) });
  await spawnCli(crew, repo, "worker", "claude");
  const prompt = [
    call("task_claim", { name: "parsre" }),
    call("task_claim", { name: "parser" }),
    call("task_close", { name: "parser", evidence: "It parses" }),
    "SAY: finished",
  ];

  const answer = await crew.ask(repo, "worker", prompt.join("\n"));

  expect(answer).toMatchObject({ outcome: "done", lastText: "finished" });
  expect(model.turns.findLast(({ results }) => results.length === 3).results).toEqual([
    expect.stringContaining("Did you mean parser?"),
    expect.stringContaining("parser"),
    expect.stringContaining("parser"),
  ]);
  expect(await repo.task("parser")).toMatchObject({ substate: "done" });
  expect((await repo.mu("log --intent task")).items.slice(1)).toMatchObject([
    { intent: "task.claim", actor: "worker" },
    { intent: "task.close", actor: "worker" },
  ]);
});

test("the delegate tool gives a real agent's answer, and a failure as an error", async ({
  repo,
  crew,
  model,
}) => {
  await repo.add("cache");
  // The server's environment is fixed as it starts, so it must already hold the crew and the model.
  expect(repo.env).toMatchObject({ MU_TMUX_SOCKET: crew.socket, ANTHROPIC_BASE_URL: model.url });
  const client = await connectMcp(repo);
  onTestFinished(() => client.close());

  const answer = await client.tool("delegate", { text: "SAY: VERDICT: sound", record: "cache" });
  const failed = await client.tool("delegate", { text: "FAIL: out of credit" });

  expect(answer).toEqual({ isError: false, text: "VERDICT: sound" });
  expect((await repo.mu("task notes cache")).items).toMatchObject([{ content: "VERDICT: sound" }]);
  expect(failed).toEqual({ isError: true, text: expect.stringContaining("out of credit") });
});
