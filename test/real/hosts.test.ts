import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { quote, scripted, until } from "../support/crew.mjs";
import { addTasks, asAgent, COMMIT, startRun, worker } from "../support/driving.ts";
import { range } from "../support/fixtures.ts";
import { test as base } from "../support/hosts.ts";
import { joined, script } from "../support/sharing.ts";
import { duringGate, gateTarget, trailersOn } from "../support/shipping.ts";

const SLOW = { timeout: 900_000 };
const HOST = ["--host", "box:far clone"];

const test = base.extend({
  /** The clone on `box`. It shares the plan of `repo`, whose target has a gate. */
  far: async ({ world, repo, remote, box: _box }, use) => {
    await gateTarget(repo);
    await repo.mu("sync origin");
    await use(await joined(world, remote, "home/far clone"));
  },
});

test("an agent on another machine is followed there", SLOW, async ({ repo, far, crew, remote }) => {
  await repo.add("parser");
  const agent = await crew.spawn(repo, "w", "--workspace", ...HOST);
  expect(agent.host).toBe("box");
  expect((await crew.agent(far, "w")).pid).toBe(agent.pid);
  expect((await repo.attempt("agent spawn w --cli scripted")).error.error).toBe("agent_exists");

  const { task, path } = await repo.mu("task claim parser --for w");
  expect([task.owner, path]).toEqual(["w", agent.cwd]);
  expect((await repo.mu("state")).agents).toMatchObject([{ host: "box", tasks: ["parser"] }]);

  const prompt = `-n 'it's' "$(id)" \`id\` \\ é😀\n$ MU_TASK=parser; ${COMMIT} && git mu task close parser >/dev/null && echo shipped`;
  expect(await crew.ask(repo, "w", prompt)).toMatchObject({ outcome: "done", lastText: "shipped" });
  expect(crew.prompts("w")).toEqual([prompt]);
  expect((await repo.mu("agent read w")).text).toContain("shipped");
  expect((await repo.mu("land", ...HOST)).landed).toEqual(["parser"]);
  expect(await trailersOn(remote)).toEqual(["parser"]);

  await crew.spawn(repo, "near");
  await repo.mu("agent send w", "$ sleep 600");
  expect(await repo.mu("agent wait w near --first")).toMatchObject({
    firing: { name: "near" },
    agents: [{ name: "w", outcome: "pending", state: "busy" }, { name: "near" }],
  });
  expect((await repo.mu("agent abort w")).aborted).toBe(true);
  await repo.mu("agent send w", "$ sleep 600");
  expect((await repo.mu("agent kick w --signal SIGKILL")).signalled).not.toEqual([]);

  const { command } = await repo.mu("agent attach w");
  const terminal = `echo ${quote(command)} >attach.sh; script -qec 'sh attach.sh' /dev/null`;
  const attached = repo.with({ TERM: "xterm", SHELL: "/bin/sh" }).start("sh", ["-c", terminal]);
  await until(() => attached.output.stdout.includes("shipped"));
  await repo.mu("workstream teardown app --yes");
  await attached;
  expect((await far.mu("agent list --all")).items).toEqual([]);
  expect((await repo.mu("agent list --all")).items).toEqual([]);
});

test(
  "a dropped link is not a death, and a death is",
  SLOW,
  async ({ world, repo, far, crew, box }) => {
    await repo.add("parser");
    const { pid } = await crew.spawn(repo, "w", "--workspace", ...HOST);
    await repo.mu("task claim parser --for w");

    // This far side takes the request, and is cut off before its answer.
    const mute = script(world, "mute", `${box.program} "$@" | { head -n 1; cat >/dev/null; }`);
    await repo.git("config mu.host.box.program", mute);
    const hold = '$ until [ -e "$HOME/go" ]; do sleep 0.1; done; echo back';
    const sending = repo.attempt("agent send w", hold);
    await until(() => crew.prompts("w").length > 0);
    box.wire.set("down");
    expect((await sending).error).toMatchObject({
      exitCode: 9,
      message: expect.stringContaining("cannot be confirmed"),
    });
    await repo.git("config --unset mu.host.box.program");

    expect((await repo.attempt("agent send w lost")).error.error).toBe("host_unreachable");
    expect(await repo.attempt("agent wait w --timeout 1")).toMatchObject({
      exitCode: 5,
      json: { agents: [{ state: "unknown", outcome: "timeout" }] },
    });
    expect((await repo.attempt("task wait parser --timeout 1")).exitCode).toBe(5);
    expect((await repo.attempt("agent close w")).exitCode).toBe(9);
    box.wire.set("silent");
    await repo.git("config mu.hostTimeout 1");
    const unknown = [{ name: "w", state: "unknown", dead: false, tasks: ["parser"] }];
    const state = await repo.attempt("state");
    expect(state.json.agents).toMatchObject(unknown);
    expect(state.stderr).toContain("No answer in 1 s");
    expect((await repo.mu("agent list")).items).toMatchObject(unknown);
    await repo.git("config --unset mu.hostTimeout");

    box.wire.set("down");
    const waiting = repo.start("git", ["mu", "agent", "wait", "w"]);
    await until(() => waiting.output.stderr.includes("The wait goes on"));
    box.wire.set("up");
    world.write({ "home/go": "" });
    expect(await waiting).toMatchObject({ exitCode: 0, stdout: "w: done\nback\n" });
    expect(crew.prompts("w")).toEqual([hold]);
    expect((await far.task("parser")).owner).toBe("w");

    process.kill(pid, "SIGKILL");
    const died = await repo.attempt("task wait parser");
    expect(died.error).toMatchObject({ exitCode: 6, error: "agent_died" });
    expect(died.error.nextSteps[0].command).toBe("git mu agent resume app/w");
    expect((await repo.task("parser")).status).toBe("OPEN");
    expect((await repo.mu("agent resume w")).agent.tasks).toEqual(["parser"]);
    expect((await repo.mu("agent close w")).reopened).toEqual(["parser"]);
    expect((await repo.task("parser")).status).toBe("OPEN");
  },
);

test(
  "dispatch --host starts workers there, under free names",
  SLOW,
  async ({ world, repo, far, crew }) => {
    await addTasks(repo, [{ name: "a" }, { name: "b" }]);
    await crew.spawn(repo, "worker-1");
    const command = ["--command", scripted(asAgent(worker(world)))];

    const there = await repo.mu("dispatch a", ...command, ...HOST);
    const here = await repo.mu("dispatch b", ...command);

    expect([...there.items, ...here.items].map(({ agent }) => agent)).toEqual([
      "worker-2",
      "worker-3",
    ]);
    expect(await far.names("agent list")).toEqual(["worker-2"]);
    await repo.mu("task wait a b");
    expect((await repo.mu("land")).landed.sort()).toEqual(["a", "b"]);
    await repo.mu("agent close worker-2 --forget");
    expect(await repo.names("agent list")).toEqual(["worker-1", "worker-3"]);
    expect(await far.names("agent list")).toEqual(["worker-2"]);
    expect((await repo.attempt("agent spawn worker-2", ...command, ...HOST)).exitCode).toBe(4);
    expect((await crew.agent(repo, "worker-2")).host).toBe("box");
  },
);

test(
  "what a host lacks is named, and leaves no agent behind",
  SLOW,
  async ({ world, repo, far: _far }) => {
    const other = await world.init("home/other");
    await other.mu("workstream init app");
    const refusal = async (path) =>
      (await repo.attempt("agent spawn w --cli scripted --host", `box:${path}`)).error.error;

    expect(await refusal("nowhere")).toBe("host_clone_missing");
    expect(await refusal("other")).toBe("no_remote");
    await world.addRemote(other, "other.git");
    await other.mu("sync origin");
    expect(await refusal("other")).toBe("other_plan");
    await repo.git("config mu.host.box.program no-such-git-mu");
    expect(await refusal("far clone")).toBe("host_program_missing");
    expect(await repo.names("agent list")).toEqual([]);
  },
);

test(
  "three clones drain one graph, one of them over ssh",
  SLOW,
  async ({ world, repo, remote, far, box }) => {
    const names = range(9).map((i) => `t${i}`);
    await addTasks(
      repo,
      names.map((name, i) => ({ name, blockedBy: i < 6 ? [] : [`t${i - 6}`, `t${i - 3}`] })),
    );
    await repo.mu("sync");
    const second = await joined(world, remote, "second");
    // Nobody finishes until each clone has a task, so none can drain the graph alone.
    const exec = worker(
      world,
      {},
      `touch "$HOME/at-$CLONE"; await at-1; await at-2; await at-ssh; ${COMMIT}`,
    );
    const flags = (clone) => ["--workers", "1", "--exec", `CLONE=${clone} ${exec}`];
    const overSsh = `cd ${quote(far.path)} && ${box.program} run --json ${flags('$(test -n "$SSH_CONNECTION" && echo ssh)').map(quote).join(" ")}`;

    const runs = await Promise.all([
      startRun(repo, ...flags(1)),
      startRun(second, ...flags(2)),
      world.start("sh", ["-c", `${box.ssh} box ${quote(overSsh)}`]),
    ]);

    for (const { stdout, stderr } of runs) expect(stdout, stderr).toContain('"outcome":"drained"');
    expect(existsSync(join(world.path, "home/at-ssh"))).toBe(true);
    expect((await trailersOn(remote)).sort()).toEqual(names);
    expect(world.read("home/shifts").match(/^\+/gm)).toHaveLength(names.length);
    for (const clone of [repo, second, far]) {
      await clone.mu("sync");
      expect((await clone.mu("state")).counts).toMatchObject({ closed: 9, conflicts: 0 });
    }
  },
);

test(
  "a landing that is cut off stops its gate, and can be run again",
  SLOW,
  async ({ world, repo, remote, far: _far, box }) => {
    await repo.add("parser");
    await repo.finish("parser", { "parser.js": "1" });
    duringGate(repo, 'echo $$ >"$HOME/pid.new"; mv "$HOME/pid.new" "$HOME/pid"; exec sleep 600');
    const landing = repo.attempt("land", ...HOST);
    await until(() => existsSync(join(world.path, "home/pid")));

    box.wire.set("down");

    expect((await landing).error.error).toBe("host_unconfirmed");
    const gate = ["-o", "stat=", "-p", world.read("home/pid").trim()];
    await until(async () => /^(Z|$)/.test((await world.start("ps", gate)).stdout));
    box.wire.set("up");
    expect(await repo.mu("land", ...HOST)).toMatchObject({ landed: ["parser"], ejected: [] });
    expect(await trailersOn(remote)).toEqual(["parser"]);
  },
);
