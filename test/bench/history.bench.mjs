import { buildHistory } from "./histories.mjs";
import { randomGraph, repositoryWith } from "./plans.mjs";
import { printTable, ratioCell, timeCommand } from "./timing.mjs";

/** A million take minutes to build: ask with MU_BENCH_OPS=1000,1000000. */
const SIZES = (process.env.MU_BENCH_OPS ?? "1000,100000").split(",").map(Number);
/** Packing afresh and replaying are measured up to this size. */
const WHOLE_LOG = 100_000;
const ONCE = { runs: 1, warmUps: 0 };
const seconds = ({ ms }) => `${(ms / 1000).toFixed(2)} s`;

async function logOf(world, ops) {
  const repo = await world.init(`log-${ops}`);
  await buildHistory(repo, ops);
  const time = (command, options) => timeCommand(repo, () => `git mu ${command}`, options);
  const row = [ops.toLocaleString("en")];
  // Ordinary writes are loose objects, for which git's first packing finds the deltas.
  if (ops <= WHOLE_LOG) await repo.git("repack -a -d -f -q");
  const before = await repo.git("rev-parse refs/mu/ws/app~50");
  row.push(ratioCell(await time("log -n 50")), ratioCell(await time("log -n 200")));
  row.push(ratioCell(await time(`log --since ${before}`)));
  if (ops > WHOLE_LOG) return [...row, "", "", ""];
  const { bytes } = await repo.mu("db compact");
  const { group } = (await repo.mu("undo")).items[0];
  const [deep, undo] = [
    await time("doctor --deep", { runs: 3, warmUps: 0 }),
    await time(`undo ${group}`, ONCE),
  ];
  return [...row, `${Math.round(bytes / ops)} B`, seconds(deep), seconds(undo)];
}

async function teardownOf(world, size) {
  const repo = await repositoryWith(world, `plan-${size}`, randomGraph(size));
  const time = async (command) => seconds(await timeCommand(repo, () => `git mu ${command}`, ONCE));
  const teardown = await time("workstream teardown app --yes");
  const { group } = (await repo.mu("workstream list --torn-down")).items[0];
  return [size.toLocaleString("en"), teardown, await time(`undo ${group} --yes`)];
}

export default async function history(world) {
  const logs = [];
  for (const ops of SIZES) logs.push(await logOf(world, ops));
  const reads = ["`log -n 50`", "`log -n 200`", "`log --since`, 50 new"];
  printTable(["Ops", ...reads, "Packed, an op", "`doctor --deep`", "`undo` preview"], logs);
  if (process.env.MU_BENCH_OPS) return;
  const teardowns = [await teardownOf(world, 10_000), await teardownOf(world, 100_000)];
  printTable(["Tasks", "`workstream teardown`", "Its `undo`"], teardowns);
}
