import { expect } from "vitest";
import { range } from "./fixtures.ts";

/** Adds tasks `t0`, `t1`, ... and shares them. */
export async function shareTasks(repo, count) {
  const tasks = range(count).map((i) => ({ name: `t${i}` }));
  repo.write({ "../tasks.json": JSON.stringify(tasks) });
  await repo.mu("task import ../tasks.json");
  await repo.mu("sync origin");
}

/** Every clone claims the same task, under the same name, for each round. Exactly one may win. */
export async function raceClones(clones, rounds) {
  for (const round of range(rounds)) {
    const claims = await Promise.all(
      clones.map((clone) => clone.attempt(`task claim t${round} --for worker`)),
    );
    const losers = Array(clones.length - 1).fill(4);
    expect(claims.map(({ exitCode }) => exitCode).sort()).toEqual([0, ...losers]);
  }
}

/** Each clone takes `claim --next` until nothing is ready. Every task must go to exactly one. */
export async function drain(clones, count) {
  const taken = [];
  const take = async (clone, owner) => {
    for (;;) {
      const { json, error } = await clone.attempt("task claim --next --for", owner);
      if (error) return expect(error).toMatchObject({ error: "nothing_ready" });
      taken.push(`${json.task.name} ${owner}`);
    }
  };
  await Promise.all(clones.map((clone, i) => take(clone, `w${i}`)));

  await clones[0].mu("sync");
  const { items } = await clones[0].mu("task list -n 0");
  expect(taken).toHaveLength(count);
  expect(taken.sort()).toEqual(items.map(({ name, owner }) => `${name} ${owner}`).sort());
  expect((await clones[0].mu("conflicts")).total).toBe(0);
}
