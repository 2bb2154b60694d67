import { range } from "../support/world.mjs";
import { repositoryWith } from "./plans.mjs";
import { printTable } from "./timing.mjs";

const CLAIMS = 128;

/** Clones take `claim --next` with no pause until none is left, spread over these workstreams. */
async function measure(world, size, workstreams) {
  const name = `fleet-${size}-${workstreams.length}`;
  const tasks = range(CLAIMS / workstreams.length).map((i) => ({ name: `t${i}` }));
  const repo = await repositoryWith(world, name, tasks);
  for (const workstream of workstreams.slice(1)) {
    await repo.mu("workstream init", workstream);
    await repo.mu("task import", `../${name}.jsonl`, "-w", workstream);
  }
  const remote = await world.addRemote(repo, `${name}.git`);
  await repo.mu("sync origin");
  const clones = [];
  for (const i of range(size)) {
    const clone = await world.clone(remote, `${name}-${i}`, "--no-local");
    await clone.mu("sync origin");
    const MU_WORKSTREAM = workstreams[i % workstreams.length];
    clones.push(clone.with({ MU_WORKSTREAM, GIT_TRACE: `${world.path}/${name}.trace` }));
  }

  const started = performance.now();
  const claimedAt = [];
  const take = async (clone) => {
    for (;;) {
      const { error } = await clone.attempt("task claim --next");
      if (error?.error === "nothing_ready") return;
      if (error) throw new Error(error.message);
      claimedAt.push(performance.now());
    }
  };
  await Promise.all(clones.map(take));
  if (claimedAt.length !== CLAIMS) throw new Error(`${claimedAt.length} claims of ${CLAIMS} tasks`);

  const seconds = (claimedAt.at(-1) - started) / 1000;
  const pushes = world.read(`${name}.trace`).match(/built-in: git push /g).length;
  return [size, workstreams.length, (CLAIMS / seconds).toFixed(1), (pushes / CLAIMS).toFixed(1)];
}

export default async function (world) {
  const rows = [];
  for (const size of [1, 4, 16, 32]) rows.push(await measure(world, size, ["app"]));
  rows.push(await measure(world, 32, ["app", ...range(7).map((i) => `part-${i}`)]));
  printTable(["Clones", "Workstreams", "Claims a second", "Pushes a claim"], rows);
}
