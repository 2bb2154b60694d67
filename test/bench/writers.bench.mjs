import { randomGraph, repositoryWith } from "./plans.mjs";
import { median, printTable } from "./timing.mjs";

async function seconds(repo, processes, each, command) {
  const loop = `for i in $(seq ${each}); do ${command} >/dev/null || exit; done`;
  const script = `for p in $(seq ${processes}); do (${loop}) & ids="$ids $!"; done; for id in $ids; do wait $id || exit; done`;
  const started = performance.now();
  const { exitCode, stderr } = await repo.start("sh", ["-c", script]);
  if (exitCode !== 0) throw new Error(`${command} exited ${exitCode}: ${stderr}`);
  return (performance.now() - started) / 1000;
}

/** Many processes writing to one workstream, beside as many bare starts of Node. */
export default async function writers(world) {
  const repo = await repositoryWith(world, "writers", randomGraph(10_000));
  const write = 'git mu task note t$p "Note $i"';
  await seconds(repo, 1, 2, write);
  const rows = [];
  for (const [processes, each] of [
    [16, 10],
    [64, 1],
  ]) {
    const [bare, ours] = [[], []];
    for (let run = 0; run < 7; run++) {
      bare.push(await seconds(repo, processes, each, "node -e 0"));
      ours.push(await seconds(repo, processes, each, write));
    }
    const [floor, time] = [median(bare), median(ours)];
    rows.push([
      processes,
      processes * each,
      `${time.toFixed(1)} s`,
      `${floor.toFixed(1)} s`,
      (time / floor).toFixed(2),
    ]);
  }
  printTable(["Processes", "Writes", "Time", "Bare Node starts", "Ratio"], rows);
}
