import { range } from "../support/world.mjs";
import { printTable } from "./timing.mjs";

const [TASKS, WORKERS, SECONDS] = [40, 4, 2];
const IDEAL = (TASKS * SECONDS) / WORKERS;
const TARGET = 1.2;

/** The commit is made within the task's two seconds, so all else is the run's own cost. */
const WORKER = `sleep ${SECONDS} & echo done >"$MU_TASK.txt" && git add -A && git commit -qm "$MU_TASK" && wait`;

async function drain(world, name, prepare) {
  const repo = await world.init(name);
  if (prepare) await world.addRemote(repo, `${name}.git`);
  await repo.mu("workstream init app");
  await repo.mu("init --gate true");
  await repo.commit({}, "Add a gate");
  await repo.mu("push");
  repo.write({
    ".git/plan.json": JSON.stringify(range(TASKS).map((i) => ({ name: `task-${i}` }))),
  });
  await repo.mu("task import .git/plan.json");
  await prepare?.(repo);

  const start = performance.now();
  const { landed, gateRuns } = await repo.mu("run --workers", WORKERS, "--exec", WORKER);
  const seconds = (performance.now() - start) / 1000;
  if (landed.length !== TASKS) throw new Error(`Landed ${landed.length} of ${TASKS}`);
  const ratio = seconds / IDEAL;
  return [
    `${seconds.toFixed(1)} s`,
    `${ratio.toFixed(2)}${ratio > TARGET ? " over" : ""}`,
    gateRuns,
  ];
}

export default async function benchmark(world) {
  printTable(
    [`${TASKS} tasks of ${SECONDS} s, ${WORKERS} workers`, "Time", `Times ${IDEAL} s`, "Gate runs"],
    [
      ["No remote", ...(await drain(world, "alone"))],
      ["Landing on a remote", ...(await drain(world, "pushing", () => {}))],
      [
        "Tasks shared with it too",
        ...(await drain(world, "shared", (repo) => repo.mu("sync origin"))),
      ],
    ],
  );
}
