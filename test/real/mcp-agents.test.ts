import { expect, onTestFinished } from "vitest";
import { test } from "../support/cli-fixtures.ts";
import { connectMcp } from "../support/faces.mjs";

test("Claude Code claims and closes a task through git mu mcp", async ({ repo, model }) => {
  await repo.add("parser");
  await repo.mu("link claude");
  const replies = [
    { tool: "mcp__git-mu__task_claim", input: { name: "parsre" } },
    { tool: "mcp__git-mu__task_claim", input: { name: "parser" } },
    { tool: "mcp__git-mu__task_close", input: { name: "parser", evidence: "It parses" } },
    { text: "finished" },
  ];
  const resultsOf = ({ body }) =>
    body.messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result");
  model.script = (turn) => replies[resultsOf(turn).length];

  const claude = await repo
    .with({ MU_AGENT_NAME: "worker" })
    .start("claude", ["--print", "Do the parser", "--allowedTools", "mcp__git-mu"]);

  expect(claude).toMatchObject({ exitCode: 0, stdout: "finished\n" });
  const results = resultsOf(model.turns.at(-1));
  expect(results.map((result) => !!result.is_error)).toEqual([true, false, false]);
  expect(JSON.stringify(results[0])).toContain("Did you mean parser?");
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
