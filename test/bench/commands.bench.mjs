import { randomGraph, repositoryWith } from "./plans.mjs";
import { printColumns } from "./timing.mjs";
import { timeVerbs } from "./verbs.mjs";

/** Whole `git mu` processes, on a random graph. */
export default async function commands(world) {
  const columns = {};
  for (const size of [100, 10_000, 100_000]) {
    const repo = await repositoryWith(world, `plan-${size}`, randomGraph(size));
    columns[`${size.toLocaleString("en")} tasks`] = await timeVerbs(repo, { size, runs: 41 });
  }
  printColumns(columns);
}
