import { range } from "../support/world.mjs";
import { median, printTable, ratioCell, timeCommand } from "./timing.mjs";

const FILES = 5000;
const TASKS = 16;
const RUNS = 5;
const TARGET_SECONDS = 1.5;

const path = (i) => `src/part-${i % 100}/file-${i}.js`;

/** Tasks that each change three files, all built on the same tip, so that every pick is a merge. */
async function finishWave(repo, wave) {
  for (const i of range(TASKS)) {
    const name = `wave-${wave}-${i}`;
    const first = (wave * TASKS + i) * 3;
    await repo.git("checkout --quiet --detach origin/main");
    const commit = await repo.commit(
      Object.fromEntries(range(3).map((j) => [path(first + j), `// ${name}\n`])),
    );
    await repo.add(name);
    await repo.mu("task close", name, "--commits", commit);
  }
}

async function overhead(repo, wave) {
  await finishWave(repo, wave);
  const start = performance.now();
  const { landed, gateRuns } = await repo.mu("land");
  const ms = performance.now() - start;
  if (landed.length !== TASKS || gateRuns !== 1)
    throw new Error(`Landed ${landed} in ${gateRuns} runs`);
  const [{ runs }] = (await repo.mu("gate list")).items;
  return (ms - runs.at(-1).durationMs) / 1000;
}

export default async function benchmark(world) {
  const repo = await world.init();
  await repo.commit(
    Object.fromEntries(range(FILES).map((i) => [path(i), `export const n = ${i};\n`.repeat(40)])),
    "Fill",
  );
  await world.addRemote(repo);
  await repo.mu("workstream init app");
  await repo.mu("init --gate true");
  await repo.commit({}, "Add a gate");
  await repo.mu("push");

  const rows = [];
  for (const [i, label] of ["Tasks in this clone only", "Tasks shared with the remote"].entries()) {
    if (i === 1) await repo.mu("sync origin");
    const times = [];
    for (const run of range(RUNS)) times.push(await overhead(repo, i * RUNS + run));
    const seconds = median(times);
    rows.push([label, `${seconds.toFixed(2)} s${seconds > TARGET_SECONDS ? " over" : ""}`]);
  }
  printTable([`Landing ${TASKS} tasks on ${FILES} files`, "Time beyond the gate's own"], rows);
  const verify = await timeCommand(repo, () => "git mu verify origin/main");
  printTable(["Command", "Time (times node -e 0)"], [["verify", ratioCell(verify)]]);
}
