import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { scripted, test } from "../support/crew-fixtures.ts";
import { addTasks, asAgent, COMMIT, crowds, startRun, worker } from "../support/driving.ts";
import { range } from "../support/fixtures.ts";
import { expectSound } from "../support/recovery.ts";
import { gateTarget, namesIn, trailersOn } from "../support/shipping.ts";

const PLAIN = range(53).map((i) => ({
  name: `t${i}`,
  blockedBy: i >= 12 && i % 3 === 0 ? [`t${i - 12}`, `t${i - 7}`] : [],
  files: i % 10 === 1 ? [`t${i}.js`, "shared/**"] : [],
}));

const TASKS = [
  { name: "north", impact: 100 },
  { name: "south", impact: 100 },
  { name: "buggy" },
  { name: "atop", blockedBy: ["buggy"] },
  { name: "sloppy" },
  { name: "check", reviews: "sloppy", blockedBy: ["sloppy"] },
  { name: "fatal" },
  ...PLAIN,
];
const WITH_WORK = namesIn(TASKS).filter((name) => name !== "check");

const SAVE = 'git add -A && git commit -q --allow-empty -m "Do $MU_TASK"';
const AMEND = 'git add -A && git commit -q --amend -m "Do $MU_TASK"';
const brief = (text) => `grep -q "${text}" "$HOME/brief.$MU_TASK.$attempt"`;

/** Each goes by its brief and its workspace, as an agent would, since a kill may repeat any attempt. */
const CASES = {
  // Each writes the file as if the other did not exist, so the second to land conflicts.
  "north:*|south:*": `if ${brief("earlier attempt")}; then
      git cherry-pick --abort; printf 'north\\nsouth\\n' >poles.txt
    else
      touch "$HOME/$MU_TASK"; await north; await south; echo "$MU_TASK" >poles.txt
    fi; echo "$MU_TASK" >"$MU_TASK.js"; ${SAVE}`,
  "buggy:*": `if [ -e buggy.js ]; then echo buggy >buggy.js; ${AMEND}; else echo BROKEN >buggy.js; ${SAVE}; fi`,
  "sloppy:*": `if [ -e sloppy.js ]; then echo sloppy >sloppy.js; ${AMEND}; else echo TODO >sloppy.js; ${SAVE}; fi`,
  "check:*": "if grep TODO sloppy.js; then exit 8; fi",
  "fatal:*": `if ${brief("command exited")}; then ${COMMIT}; else echo half >half.txt; kill -9 $$; fi`,
};

async function prepare(world, repo, remote) {
  await gateTarget(repo);
  await addTasks(repo, TASKS);
  await remote.git("config core.logAllRefUpdates true");
  return worker(world, CASES);
}

async function expectDrained(repo, remote) {
  expect((await trailersOn(remote)).sort()).toEqual(WITH_WORK.toSorted());
  expect((await remote.files("main")).filter((file) => file.endsWith(".js"))).toHaveLength(59);
  expect(await remote.files("main")).not.toContain("half.txt");
  // Every commit that the target has ever pointed at.
  const tips = (await remote.git("reflog show --format=%H main")).split("\n");
  expect(await remote.tryGit("grep -E BROKEN|TODO", ...tips, "--", "*.js")).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: "",
  });
  const { items } = await repo.mu("task list -n 0");
  expect(items.filter(({ substate }) => substate !== "done")).toEqual([]);
  expect(namesIn(items.filter(({ landed }) => landed))).toEqual(WITH_WORK);
  for (const [name, why] of [
    ["buggy", "fails gate test"],
    ["sloppy", "Rejected by check"],
    ["fatal", "command exited"],
  ])
    expect(JSON.stringify(await repo.mu("task notes -n 0", name))).toContain(why);
  await expectSound(repo);
}

test("four workers drain 60 tasks through a conflict, a bad commit, a rejection and a death", {
  timeout: 600_000,
}, async ({ world, repo, remote }) => {
  const exec = await prepare(world, repo, remote);

  const { sentBack } = await repo.mu("run --workers 4 --exec", exec);

  await expectDrained(repo, remote);
  expect(namesIn(sentBack).join()).toMatch(/^(north|south),buggy,sloppy,fatal$/);
  expect(sentBack[0].reason).toContain("conflict");
  expect(await remote.git("show main:poles.txt")).toBe("north\nsouth");
  const sharers = namesIn(PLAIN.filter(({ files }) => files.length > 0));
  for (const crowd of crowds(world))
    expect(crowd.filter((name) => sharers.includes(name)).length).toBeLessThan(2);
  expect(new Set(world.read("home/shifts").match(/worker-\d+/g)).size).toBeLessThan(6);
});

const KILLS = Number(process.env.MU_TEST_KILLS ?? 12);

/** Kills run after run, each at a random time after its first write. */
async function killRuns(repo, ...args) {
  const tip = () => repo.git("rev-parse refs/mu/ws/app");
  for (const kill of range(KILLS)) {
    const before = await tip();
    const running = startRun(repo, ...args);
    const isRunning = () => running.child.exitCode === null;
    while (isRunning() && (await tip()) === before) await delay(50);
    await delay(Math.random() * 1000);
    // By turns the run alone, which orphans its git commands, and those with it.
    if (isRunning()) process.kill(kill % 2 ? -running.child.pid : running.child.pid, "SIGKILL");
    const { signal, exitCode, stdout, stderr } = await running;
    expect(signal ?? exitCode, stdout + stderr).toBeOneOf(["SIGKILL", 0]);
  }
}

test.for(["alone", "shared"])(
  "killed at random points, a run ends the same way: %s",
  {
    timeout: 900_000,
  },
  async (mode, { world, repo, remote }) => {
    const exec = await prepare(world, repo, remote);
    if (mode === "shared") await repo.mu("sync origin");

    await killRuns(repo, "--workers", "4", "--exec", exec);
    await repo.mu("run --workers 4 --exec", exec);

    await expectDrained(repo, remote);
  },
);

test("agents outlive killed runs, and no task is lost between its claim and its brief", {
  timeout: 900_000,
}, async ({ world, repo, remote, crew: _crew }) => {
  await gateTarget(repo);
  const tasks = PLAIN.slice(0, 24);
  await addTasks(repo, tasks);
  const args = ["--workers", "3", "--command", scripted(asAgent(worker(world)))];

  await killRuns(repo, ...args);
  await repo.mu("run", ...args);

  expect((await trailersOn(remote)).sort()).toEqual(namesIn(tasks).sort());
});
