import { statSync } from "node:fs";
import { dirname } from "node:path";
import { expect } from "vitest";
import { spawnCli, test, until } from "../support/cli-fixtures.ts";
import { range } from "../support/fixtures.ts";

const call = (tool, input) => `CALL: ${tool} ${JSON.stringify(input)}`;
const ask = (text, more = {}) => call("mu_delegate", { text, ...more });
const HOLD = "RUN: until [ -e go ]; do sleep 0.1; done";

const screenOf = async (repo) => (await repo.mu("agent read lead")).text;
const heard = (model, pattern) =>
  until(() => model.turns.find(({ prompt }) => pattern.test(prompt)));

test("delegates run a bounded number at once, and answer by name", async ({
  repo,
  crew,
  model,
}) => {
  await repo.add("cache");
  await spawnCli(crew, repo.with({ MU_DELEGATE_MAX: "1" }), "lead", "pi");

  await crew.ask(
    repo,
    "lead",
    [
      ask(HOLD),
      ask("SAY: Looked.\\nVERDICT: sound", { record: "cache" }),
      ask("FAIL: no credit"),
      ask("SAY: never"),
      ask("SAY: stays", { keep: true }),
      ask("SAY: one too many"),
      call("mu_delegate_cancel", { name: "queued-3" }),
    ].join("\n"),
  );

  const { results } = model.turns.findLast(({ prompt }) => prompt.startsWith("CALL"));
  expect(results.map((result) => result.replace(/-\w{6}\b/, "").split(/[.:]/)[0])).toEqual([
    "Started delegate",
    ...range(4).map((i) => `Queued as queued-${i + 1}`),
    "Refused",
    "Cancelled queued-3",
  ]);
  await until(async () => (await screenOf(repo)).includes("delegates: 1 running, 3 queued"));
  repo.write({ go: "" });

  await heard(model, /^delegate-\w+ \(queued-1\): done\nLooked/);
  await heard(model, /^delegate-\w+ \(queued-2\): error\n.*no credit.*\nIts pane is kept/);
  await heard(model, /^delegate-\w+ \(queued-4\): done\nstays\nIts pane is kept/);
  await until(async () => (await screenOf(repo)).includes("delegates: 1 failed"));
  expect(await repo.names("agent list -w scratch")).toHaveLength(2);
  expect((await repo.mu("task notes cache")).items).toMatchObject([{ content: "VERDICT: sound" }]);
  expect(model.turns.filter(({ prompt }) => prompt === "SAY: never")).toEqual([]);
  expect((await heard(model, /^SAY: stays/)).tools).not.toContain("mu_delegate");
});

test("a running delegate can be cancelled, and pi's exit names the queued", async ({
  repo,
  crew,
  model,
}) => {
  const { pane } = await spawnCli(crew, repo.with({ MU_DELEGATE_MAX: "1" }), "lead", "pi");
  await crew.ask(
    repo,
    "lead",
    range(3)
      .map(() => ask(HOLD))
      .join("\n"),
  );
  await heard(model, /^RUN: until/);
  const [name] = await repo.names("agent list -w scratch");

  await crew.ask(repo, "lead", call("mu_delegate_cancel", { name }));
  expect(await crew.agent(repo, name)).toBeUndefined();
  await crew.tmux("send-keys", "-t", pane, "C-d");

  await until(async () => (await crew.agent(repo, "lead")).dead);
  expect(await screenOf(repo)).toContain("Dropped before they started: queued-2.");
});

test("a linked pi is nudged about the work that it dispatched", async ({ repo, crew, model }) => {
  await repo.mu("link pi");
  await repo.add("parser");
  await crew.spawn(repo, "hand");
  const nudges = () => model.turns.filter(({ prompt }) => prompt.includes("task wait app/parser"));

  await repo.start("pi", [
    "-p",
    "RUN: git mu task claim parser --for hand; git mu agent send hand go",
  ]);
  expect(nudges()).toHaveLength(1);
  await repo.with({ MU_DELEGATE: "0" }).start("pi", ["-p", "another pi"]);
  expect(nudges()).toHaveLength(1);
  expect(model.turns.at(-1).tools).not.toContain("mu_delegate");

  // A spawned pi now finds the extension twice.
  await spawnCli(crew, repo, "worker", "pi");
  expect(await crew.ask(repo, "worker", "SAY: once", "--fresh")).toMatchObject({
    lastText: "once",
    runs: 1,
  });
  const { control } = JSON.parse(repo.read(".git/mu/agents/app/worker/agent.json"));
  expect(statSync(dirname(control)).mode & 0o777).toBe(0o700);
});
