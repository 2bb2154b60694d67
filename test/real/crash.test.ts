import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { readText } from "../../src/system/files.ts";
import { observe, STEPS, template, wordsOf } from "../support/every-write.ts";
import { range, test } from "../support/fixtures.ts";
import { expectSound } from "../support/recovery.ts";

/** The long form: MU_TEST_KILLS=1000 npm run test:real -- -t "killed at random" */
const KILLS = Number(process.env.MU_TEST_KILLS ?? 80);
const LANES = KILLS > 100 ? 4 : 2;
const KILLS_IN_A_ROW = 3;

function kill(pid, signal: string | number = "SIGKILL") {
  try {
    process.kill(pid, signal);
    return true;
  } catch {
    return false;
  }
}

const childrenOf = (pid) => readText(`/proc/${pid}/task/${pid}/children`)?.match(/\d+/g) ?? [];

async function killItsGits({ child }) {
  while (child.exitCode === null) {
    if (childrenOf(child.pid).filter((pid) => kill(Number(pid))).length > 0) return true;
    await delay(1);
  }
  return false;
}

/** Its gits may yet move a ref that they were told to, so this waits for them. */
async function killOnlyNode({ child }) {
  const wasHit = kill(child.pid);
  for (let waits = 0; waits < 200 && kill(-child.pid, 0); waits++) await delay(10);
  return wasHit;
}

/** Each says whether it hit anything. */
const BLOWS = [
  ["all of it", ({ child }) => kill(-child.pid)],
  ["all of it", ({ child }) => kill(-child.pid)],
  ["only Node", killOnlyNode],
  ["only its gits", killItsGits],
];

/** Runs a command to its end, and notes how long that takes on the machine as it is now. */
async function finish(repo, step, words, story) {
  const started = performance.now();
  const { exitCode, stderr } = await repo.start("git-mu", words);
  expect(exitCode, `${story}, then: ${stderr}`).toBe(0);
  step.ms = Math.min(performance.now() - started, 2 * (step.ms ?? Number.POSITIVE_INFINITY));
}

test("every writing verb, killed at random points, loses nothing and carries on", {
  timeout: 0,
}, async ({ world }) => {
  const freshCopy = await template(world);
  const unharmed = await freshCopy();
  const states = [await observe(unharmed)];
  for (const step of STEPS) {
    await finish(unharmed, step, await wordsOf(unharmed, step), step.run);
    states.push(await observe(unharmed));
  }

  const tally = { kills: 0, before: 0, after: 0 };
  /** Kills a step, and the next tries of it, then lets it finish. */
  async function strike(repo, step, i) {
    const words = await wordsOf(repo, step);
    let story = "";
    for (let tries = 0; tries < KILLS_IN_A_ROW; tries++) {
      const [name, blow] = BLOWS[Math.floor(Math.random() * BLOWS.length)];
      // The first part of a run is Node starting.
      const ms = step.ms * (0.3 + 0.7 * Math.random());
      const victim = repo.start("git-mu", words, { detached: true });
      const isOver = await Promise.race([victim, delay(ms, false)]);
      const wasHit = !isOver && (await blow(victim));
      const { exitCode, stderr } = await victim;
      story += `${step.run}: ${wasHit ? `killed ${name}` : "missed"} at ${ms | 0} ms, exit ${exitCode} ${stderr}\n`;
      if (!wasHit) {
        expect(exitCode, story).toBe(0);
        step.ms *= 0.9;
        return;
      }

      const [state] = await Promise.all([observe(repo), expectSound(repo, story)]);
      const allowed = exitCode === 0 ? [states[i + 1]] : [states[i], states[i + 1]];
      expect(allowed, story).toContain(state);
      const tookEffect = state === states[i + 1];
      tally.kills++;
      if (states[i] !== states[i + 1]) tally[tookEffect ? "after" : "before"]++;
      if (step.once && tookEffect) return;
    }
    await finish(repo, step, words, story);
  }

  await Promise.all(
    range(LANES).map(async () => {
      while (tally.kills < KILLS) {
        const repo = await freshCopy();
        for (const [i, step] of STEPS.entries()) await strike(repo, step, i);
        expect(await observe(repo)).toBe(states.at(-1));
        const rescue = (await repo.mu("rescue list")).items.find(({ ref }) =>
          ref.includes("/ann/"),
        );
        expect(await repo.files(rescue.ref)).toContain("draft");
        expect(await repo.at("../remote.git").git("log --format=%s main")).toMatch(
          /^Change a.js\nChange .muconfig\n/,
        );
        rmSync(join(repo.path, ".."), { recursive: true });
      }
    }),
  );
  console.log(
    `${tally.kills} kills: ${tally.before} before a change took effect, ${tally.after} after`,
  );
});
