import { buildHistory } from "./histories.mjs";
import { randomGraph, repositoryWith } from "./plans.mjs";
import { printColumns, printTable, ratioCell, timeCommand } from "./timing.mjs";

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
  // Ordinary writes are loose objects, for which git's first packing finds the deltas.
  if (ops <= WHOLE_LOG) await repo.git("repack -a -d -f -q");
  await repo.add("last");
  const [{ group }] = (await repo.mu("log -n 1")).items;
  const since = async (count) =>
    `log --since ${await repo.git(`rev-parse refs/mu/ws/app~${count}`)}`;
  const column = new Map([
    ["The first filter, which indexes", seconds(await time("log --kind driver", ONCE))],
  ]);
  for (const [name, command] of [
    ["`log`"],
    ["`log -n 200`"],
    ["`log --since`, 10 new", await since(10)],
    ["`log --since`, 100 new", await since(100)],
    ["`log --since 0 -n 10`"],
    ["`log --intent task.close`"],
    ["`log --task t100`"],
    ["`undo GROUP`", `undo ${group}`],
  ]) {
    column.set(name, ratioCell(await time(command ?? name.slice(1, -1))));
  }
  if (ops > WHOLE_LOG) return column;
  column.set("Packed, an op", `${Math.round((await repo.mu("db compact")).bytes / ops)} B`);
  return column.set(
    "`doctor --deep`",
    seconds(await time("doctor --deep", { runs: 3, warmUps: 0 })),
  );
}

async function teardownOf(world, size) {
  const repo = await repositoryWith(world, `plan-${size}`, randomGraph(size));
  const time = async (command) => seconds(await timeCommand(repo, () => `git mu ${command}`, ONCE));
  const teardown = await time("workstream teardown app --yes");
  const { group } = (await repo.mu("workstream list --torn-down")).items[0];
  return [size.toLocaleString("en"), teardown, await time(`undo ${group} --yes`)];
}

export default async function history(world) {
  const logs = {};
  for (const ops of SIZES) logs[`${ops.toLocaleString("en")} ops`] = await logOf(world, ops);
  printColumns(logs);
  if (process.env.MU_BENCH_OPS) return;
  const teardowns = [await teardownOf(world, 10_000), await teardownOf(world, 100_000)];
  printTable(["Tasks", "`workstream teardown`", "Its `undo`"], teardowns);
}
