import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { addTasks, COMMIT, crowds, startRun, worker } from "../support/driving.ts";
import { range, test } from "../support/fixtures.ts";
import { expectSound } from "../support/recovery.ts";
import { script } from "../support/sharing.ts";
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

test.for(["alone", "shared"])(
  "killed at random points, a run ends the same way: %s",
  {
    timeout: 900_000,
  },
  async (mode, { world, repo, remote }) => {
    const exec = await prepare(world, repo, remote);
    if (mode === "shared") await repo.mu("sync origin");
    // A server does not die with its client, which git's own locks there rely on.
    const server = script(world, "receive-pack", 'exec setsid -w git receive-pack "$@"');
    await repo.git("config remote.origin.receivepack", server);
    const tip = () => repo.git("rev-parse refs/mu/ws/app");

    for (const kill of range(KILLS)) {
      const before = await tip();
      const running = startRun(repo, "--workers", "4", "--exec", exec);
      let hasEnded = false;
      running.then(() => (hasEnded = true));
      while (!hasEnded && (await tip()) === before) await delay(50);
      await delay(Math.random() * 1500);
      // By turns the run alone, which orphans its git commands, and those with it.
      if (!hasEnded) process.kill(kill % 2 ? -running.child.pid : running.child.pid, "SIGKILL");
      const { signal, exitCode, stdout, stderr } = await running;
      expect(signal ?? exitCode, stdout + stderr).toBeOneOf(["SIGKILL", 0]);
    }
    await repo.mu("run --workers 4 --exec", exec);

    await expectDrained(repo, remote);
  },
);
