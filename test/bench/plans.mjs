import { range } from "../support/world.mjs";

/** Numbers from 0 to 1 that are the same on each run. */
function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Tasks `t0`, `t1`, ... with 1.5 edges a task and a note on one in four. */
export function randomGraph(size) {
  const random = seeded(size);
  const below = (limit) => Math.floor(random() * limit);
  return range(size).map((i) => ({
    name: `t${i}`,
    title: `Make part ${i} of the system do what its callers expect`,
    impact: 1 + below(100),
    effortDays: [0.5, 1, 2, 5][below(4)],
    blockedBy: i === 0 ? [] : [...new Set(range(below(4)).map(() => `t${below(i)}`))],
    notes: i % 4 === 0 ? [{ content: `What was found about part ${i}. `.repeat(6) }] : [],
  }));
}

/** A repository whose workstream `app` holds these tasks. */
export async function repositoryWith(world, name, tasks) {
  const repo = await world.init(name);
  await repo.mu("workstream init app");
  world.write({ [`${name}.jsonl`]: tasks.map((task) => JSON.stringify(task)).join("\n") });
  await repo.mu("task import", `../${name}.jsonl`);
  return repo;
}
