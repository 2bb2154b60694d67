import { existsSync } from "node:fs";
import { describe, expect } from "vitest";
import { CLIS, spawnCli, test, until } from "../support/cli-fixtures.ts";

/** A tool call that lasts until the test makes the file `go`. */
const HOLD = "RUN: touch began; until [ -e go ]; do sleep 0.1; done";

async function startHolding(repo, rest = "") {
  await repo.start("rm", ["-f", "began", "go"]);
  const sent = await repo.mu("agent send worker", `${HOLD}\n${rest}`);
  await until(() => existsSync(`${repo.path}/began`));
  return sent;
}

const turnsOf = (model, text) => model.turns.filter(({ prompt }) => prompt.includes(text));

describe.each(CLIS)("%s", (cli) => {
  test("takes a task from brief to commit to close, after one nudge", async ({
    repo,
    crew,
    model,
  }) => {
    await repo.add("parser");
    await spawnCli(crew, repo, "worker", cli, "--workspace");
    await repo.mu("task claim parser --for worker");

    const brief = "RUN: echo a > a.txt && git add . && git commit -qm Parse\nSAY: committed";
    await crew.ask(repo, "worker", brief, "--fresh");
    expect(turnsOf(model, "You still own app/parser")).toHaveLength(1);
    const answer = await crew.ask(repo, "worker", "RUN: git mu task close parser\nSAY: closed");

    expect(answer).toMatchObject({ outcome: "done", lastText: "closed", runs: 2 });
    expect(turnsOf(model, "You still own")).toHaveLength(1);
    expect(await repo.task("parser")).toMatchObject({
      substate: "done",
      commits: [expect.any(String)],
    });
  });

  test("is nudged once as an orchestrator, unless nudges are off", async ({
    repo,
    crew,
    model,
  }) => {
    await repo.add("parser");
    await crew.spawn(repo, "hand");
    await spawnCli(crew, repo, "lead", cli);
    await spawnCli(crew, repo.with({ MU_NUDGE: "0" }), "quiet", cli);

    await crew.ask(
      repo,
      "lead",
      "RUN: git mu task claim parser --for hand && git mu agent send hand go",
    );
    expect(turnsOf(model, "git mu task wait app/parser")).toHaveLength(1);
    await crew.ask(repo, "quiet", "RUN: git mu agent send hand again");

    expect(crew.prompts("hand")).toEqual(["go", "again"]);
    expect(turnsOf(model, "git mu task wait app/parser")).toHaveLength(1);
  });

  test("obeys each way of sending while it is busy", async ({ repo, crew, model }) => {
    await spawnCli(crew, repo, "worker", cli);
    const answerAfter = async ({ runs }) =>
      (await repo.mu("agent wait worker --timeout 60 --after-runs", runs)).agents[0].lastText;

    const plain = await startHolding(repo, "SAY: first");
    expect((await repo.mu("agent send worker", "SAY: after")).queued).toBe(true);
    repo.write({ go: "" });
    expect(await answerAfter(plain)).toBe("after");
    expect(turnsOf(model, "SAY: first").map(({ results }) => results.length)).toEqual([0, 1]);

    const steered = await startHolding(repo, "RUN: touch unsteered");
    await repo.mu("agent send worker --steer", "SAY: steered");
    repo.write({ go: "" });
    expect(await answerAfter(steered)).toBe("steered");
    expect(existsSync(`${repo.path}/unsteered`)).toBe(false);

    await startHolding(repo);
    await repo.mu("agent send worker", "SAY: kept");
    await crew.ask(repo, "worker", "SAY: now", "--interrupt");
    await until(() => turnsOf(model, "SAY: kept").length > 0);
    await repo.mu("agent wait worker");
    expect(turnsOf(model, "SAY: now")).toHaveLength(1);
    expect(turnsOf(model, "SAY: kept")).toHaveLength(1);

    await startHolding(repo);
    expect((await repo.attempt("agent send worker x --fresh")).exitCode).toBe(4);
    expect((await crew.ask(repo, "worker", "SAY: fresh", "--fresh", "--force")).lastText).toBe(
      "fresh",
    );
    expect(model.turns.at(-1).prompts.map((text) => text.trim())).toEqual(["SAY: fresh"]);

    const kicked = await startHolding(repo, "SAY: freed");
    await repo.mu("agent kick worker --signal SIGKILL");
    expect(await answerAfter(kicked)).toBe("freed");
  });

  test("gets odd text whole, and no aborted prompt again", async ({ repo, crew, model }) => {
    await spawnCli(crew, repo, "worker", cli);
    const obey = model.script;
    model.script = (turn) =>
      turn.prompt.includes("unanswered") ? new Promise(() => {}) : obey(turn);
    await repo.mu("agent send worker", "unanswered\nprompt");
    await until(() => turnsOf(model, "unanswered").length > 0);
    await repo.mu("agent abort worker");
    model.script = obey;

    const long = "0123456789 abcdefgh\n".repeat(5000).trim();
    for (const text of ["a;", "-n 🚀", "!touch ran", "/status", "see @README", "a\\", long]) {
      expect((await crew.ask(repo, "worker", text)).outcome).toBe("done");
      expect(model.turns.at(-1).prompt).toContain(text);
      expect(model.turns.at(-1).prompt).not.toContain("unanswered");
    }
    expect(existsSync(`${repo.path}/ran`)).toBe(false);
  });

  test("reports an API error, and carries on", async ({ repo, crew, model }) => {
    await spawnCli(crew, repo, "worker", cli);

    expect(await crew.ask(repo, "worker", "FAIL: no credit")).toMatchObject({
      outcome: "error",
      lastError: expect.stringContaining("no credit"),
    });
    expect(await crew.ask(repo, "worker", "SAY: back")).toMatchObject({
      lastText: "back",
      runs: 2,
    });
    expect(turnsOf(model, "SAY: back")).toHaveLength(1);

    await startHolding(repo, "FAIL: again");
    await repo.mu("agent send worker", "SAY: not lost");
    repo.write({ go: "" });
    await until(
      async () => (await repo.attempt("agent wait worker")).json.agents[0].lastText === "not lost",
    );
  });

  test("exits 7 at a trust dialog, and types nothing into it", async ({ world, crew, model }) => {
    const stranger = await world.init("stranger");
    await stranger.commit({ ".pi/settings.json": "{}", ".codex/config.toml": "" });

    const spawned = await stranger.attempt("agent spawn scratch/worker --cli", cli);
    const sent = await stranger.attempt("agent send scratch/worker hello");

    expect(spawned.error).toMatchObject({
      exitCode: 7,
      nextSteps: [{ command: "git mu agent attach scratch/worker" }],
    });
    expect(sent.exitCode).toBe(7);
    expect((await stranger.mu("agent read scratch/worker")).text).toMatch(/trust/i);
    expect(await crew.agent(stranger, "worker")).toMatchObject({ dead: false });
    expect(model.turns).toEqual([]);
  });

  test("leaves a dialog in a run to its user", async ({ world, repo, crew, model }) => {
    // pi asks nothing by itself, so its user has an extension that does.
    world.write({
      "home/.pi/agent/extensions/ask.js": `export default (pi) => pi.on("tool_call", async (_, context) =>
        (await context.ui.confirm("Run it?", "")) ? undefined : { block: true });`,
    });
    const { pane } = await spawnCli(crew, repo, "worker", cli);

    expect(await crew.ask(repo, "worker", "RUN: touch guarded\nSAY: allowed")).toMatchObject({
      outcome: "pending",
      state: "needs_permission",
    });
    expect((await repo.attempt("agent send worker yes --steer")).exitCode).toBe(7);
    expect(existsSync(`${repo.path}/guarded`)).toBe(false);
    await crew.tmux("send-keys", "-t", pane, "Enter");

    await until(async () => (await crew.agent(repo, "worker")).state === "needs_input");
    expect((await repo.mu("agent wait worker")).agents[0].lastText).toBe("allowed");
    expect(turnsOf(model, "yes")).toEqual([]);
  });

  test("continues its conversation after the tmux server dies", async ({ repo, crew, model }) => {
    await repo.add("parser");
    const { workspace } = await spawnCli(crew, repo, "worker", cli, "--workspace");
    await repo.mu("task claim parser --for worker");
    await crew.ask(repo, "worker", "SAY: the brief", "--fresh");
    await crew.stop();
    expect((await repo.attempt("task wait parser")).exitCode).toBe(6);

    const resumed = await repo.mu("agent resume worker");
    await repo.mu("agent wait worker --after-runs 1");

    expect(resumed).toMatchObject({
      told: "carry-on",
      agent: { cwd: workspace, tasks: ["parser"] },
    });
    expect(turnsOf(model, "Carry on with")[0].prompts[0]).toContain("SAY: the brief");
  });

  test("gets the skill and the tools from link, until it is removed", async ({ repo, model }) => {
    const once = {
      pi: ["-p", "hello"],
      claude: ["-p", "hello"],
      codex: ["exec", "hello"],
    };
    const seesUs = async () => {
      expect((await repo.start(cli, once[cli])).exitCode).toBe(0);
      const request = JSON.stringify(model.turns.at(-1).body);
      const tools = cli === "pi" ? request : (await repo.start(cli, ["mcp", "list"])).stdout;
      return [/git-mu[:<]/.test(request), /mu_delegate|git +mu mcp/.test(tools)];
    };

    await repo.mu("link", cli);
    await repo.mu("link", cli);
    expect(await seesUs()).toEqual([true, true]);
    await repo.mu("link --remove", cli);
    expect(await seesUs()).toEqual([false, false]);
  });

  test("is seen to stop when its user presses Escape", async ({ repo, crew, model }) => {
    const { pane } = await spawnCli(crew, repo, "worker", cli);
    model.script = () => new Promise(() => {});
    await repo.mu("agent send worker hello");
    await until(() => model.turns.length > 0);
    expect((await repo.attempt("agent wait worker --timeout 6")).exitCode).toBe(5);

    await crew.tmux("send-keys", "-t", pane, "Escape");

    const { agents } = await repo.mu("agent wait worker --after-runs 0 --timeout 60");
    expect(agents[0].outcome).toBe("empty");
  });
});
