import { existsSync, lstatSync } from "node:fs";
import { expect } from "vitest";
import { test, until } from "../support/crew-fixtures.ts";
import { range } from "../support/fixtures.ts";

const BRIEF = "$ [ -e draft.txt ] && cat draft.txt || { echo half > draft.txt; sleep 600; }";

/** A worker that is in the middle of the task `parser`, with an edit that exists nowhere else. */
async function startWorker(repo, crew) {
  await repo.add("parser");
  const agent = await crew.spawn(repo, "worker", "--workspace");
  await repo.mu("task claim parser --for worker");
  await repo.mu("agent send worker", BRIEF);
  await until(() => existsSync(`${agent.workspace}/draft.txt`));
  return agent;
}

test("a dead worker's task is rescued and reopened, and resume restores it", async ({
  repo,
  crew,
}) => {
  const { workspace } = await startWorker(repo, crew);
  const waiting = repo.attempt("task wait parser");

  await crew.tmux("kill-server");

  expect((await waiting).error).toMatchObject({ exitCode: 6, error: "agent_died" });
  expect(await repo.task("parser")).toMatchObject({ substate: "todo", owner: null });
  const [note] = (await repo.mu("task notes parser")).items;
  expect(await repo.git("show", `${note.content.match(/refs\S+\w/)}:draft.txt`)).toBe("half");
  expect((await repo.attempt("agent send worker hello")).exitCode).toBe(6);
  expect((await repo.run("doctor")).stdout).toMatch(/app\/worker has died.*\n.*agent resume/);

  expect(await repo.mu("agent resume worker")).toMatchObject({
    agent: { cwd: workspace, tasks: ["parser"] },
    told: "brief",
  });
  expect((await repo.mu("agent wait worker --after-runs 0")).agents[0].lastText).toBe("half");
  expect(await repo.mu("agent resume worker")).toMatchObject({ restarted: false, told: null });
  expect(crew.prompts("worker")).toEqual([BRIEF, BRIEF]);
});

test("resume leaves a task that has gone to someone else", async ({ repo, crew }) => {
  const { pid } = await startWorker(repo, crew);
  process.kill(pid, "SIGHUP");
  expect((await repo.attempt("agent wait worker")).exitCode).toBe(6);
  await repo.mu("task claim parser --for other");

  expect(await repo.mu("agent resume worker")).toMatchObject({ agent: { tasks: [] }, told: null });
  expect((await repo.task("parser")).owner).toBe("other");
});

test("a failed tmux query, a silent worker and a worker elsewhere all keep their claims", async ({
  repo,
  crew,
  world,
  remote,
}) => {
  await repo.add("here");
  await repo.add("there");
  await repo.mu("sync origin");
  const elsewhere = await world.clone(remote, "elsewhere");
  await elsewhere.mu("sync origin");
  await elsewhere.mu("task claim there --for gone");
  await repo.mu("task claim here --for silent");
  await repo.mu("agent spawn silent --command cat");
  process.kill((await crew.spawn(repo, "gone")).pid);
  await until(async () => (await crew.agent(repo, "gone")).dead);
  await crew.spawn(repo, "talks");
  world.write({ "broken/tmux": `#!/bin/sh\necho >> ${world.path}/queries; exit 1\n` });
  await world.start("chmod", ["+x", "broken/tmux"]);
  const blind = repo.with({ PATH: `${world.path}/broken:${world.env.PATH}` });

  expect(await crew.agent(blind, "talks")).toMatchObject({ state: "unknown", dead: false });
  expect(world.read("queries")).toBe("\n");
  expect(
    (await blind.attempt("task wait here there --timeout 0.3 --stuck-after 0.01")).exitCode,
  ).toBe(5);

  expect((await repo.mu("state")).inProgress.map(({ owner }) => owner).sort()).toEqual([
    "gone",
    "silent",
  ]);
});

test("a stalled owner ends a wait with exit 7, and is marked idle", async ({ repo, crew }) => {
  await repo.add("parser");
  await crew.spawn(repo, "worker");
  await repo.mu("task claim parser --for worker");
  await crew.ask(repo, "worker", "$ echo Which grammar?");

  const { error } = await repo.attempt("task wait parser --stuck-after 0.01");
  const warned = await repo.attempt("task wait --stuck-after 0.01 --on-stall warn --timeout 0.2");

  expect(error.exitCode).toBe(7);
  expect((await repo.start("sh", ["-c", error.nextSteps[0].command])).stdout).toContain(
    "Which grammar?",
  );
  expect(warned.exitCode).toBe(5);
  expect(warned.stderr.match(/warning: worker owns/g)).toHaveLength(1);
  expect((await repo.mu("state")).agents).toMatchObject([{ name: "worker", idle: false }]);
  const { stdout } = await repo.with({ MU_IDLE_THRESHOLD_MS: "1" }).run("state");
  expect(stdout).toMatch(/worker +scripted +needs_input, idle \S+ +parser/);
});

test("nothing moves under a busy agent, and a teardown closes it and rescues its work", async ({
  repo,
  crew,
}) => {
  const { workspace } = await startWorker(repo, crew);
  await repo.add("next");
  await repo.commit({ "more.txt": "more" });

  for (const verb of [
    "workspace refresh worker",
    "workspace free worker",
    "task claim next --for worker --force",
  ]) {
    expect((await repo.attempt(verb)).error.error).toBe("agent_busy");
  }
  expect((await repo.task("next")).owner).toBe(null);
  const { agents, rescued } = await repo.mu("workstream teardown app --yes");

  expect(agents).toEqual(["worker"]);
  expect(await repo.git("show", `${rescued[0]}:draft.txt`)).toBe("half");
  expect(existsSync(workspace)).toBe(false);
  expect((await crew.tmux("list-panes", "-a")).stdout).toBe("");
});

test("a busy agent can move its own workspace, and is warned when far behind", async ({
  repo,
  crew,
}) => {
  await repo.add("parser");
  await crew.spawn(repo, "worker", "--workspace");
  await crew.ask(repo, "worker", "$ git mu task claim parser");
  for (const i of range(10)) await repo.git("commit --quiet --allow-empty -m", `Change ${i}`);

  expect((await repo.attempt("task claim parser --for worker")).stderr).toContain(
    "10 commits behind",
  );
  expect((await repo.attempt("agent send worker hello")).stderr).toContain("10 commits behind");
  expect((await repo.mu("agent close worker")).reopened).toEqual(["parser"]);
});

test("a delegate answers and goes, or fails and stays", async ({ repo, crew }) => {
  await repo.add("cache");
  const question = "$ printf 'Looked.\\n**VERDICT:** sound\\nIt reloads.'";

  const done = await repo.mu("delegate --cli scripted --record cache", question);
  const failed = await repo.attempt(
    "delegate --cli scripted --name bad",
    "$ echo overloaded; false",
  );

  expect(done).toMatchObject({ outcome: "done", kept: false, recorded: true });
  expect((await repo.mu("task notes cache")).items).toMatchObject([
    { author: done.name, content: "**VERDICT:** sound\nIt reloads." },
  ]);
  expect(failed).toMatchObject({ exitCode: 1, json: { lastError: "overloaded", kept: true } });
  expect((await repo.attempt("delegate x --cli scripted --record nonesuch")).exitCode).toBe(3);
  expect(await repo.names("agent list")).toEqual(["bad"]);
  expect(await crew.agent(repo, "bad")).toMatchObject({ workstream: "scratch", dead: false });
});

test("link pi can be repeated and undone, and spares the user's own files", async ({ world }) => {
  const pi = world.at("home/.pi/agent");
  await world.mu("link pi");
  const { parts } = await world.mu("link pi");
  expect(pi.read("skills/git-mu/SKILL.md")).toContain("name: git-mu");

  await world.mu("link pi --remove");
  expect(parts.map((path) => lstatSync(path, { throwIfNoEntry: false }))).toEqual([
    undefined,
    undefined,
  ]);

  pi.write({ "extensions/git-mu.js": "mine" });
  expect((await world.attempt("link pi")).exitCode).toBe(4);
  expect((await world.attempt("link pi --remove")).exitCode).toBe(4);
  expect(pi.read("extensions/git-mu.js")).toBe("mine");
});
