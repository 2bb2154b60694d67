import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeScript } from "./shipping.ts";

/** What a good worker does: it commits a file named for its task. */
export const COMMIT =
  'echo "$MU_TASK" >"$MU_TASK.js" && git add -A && git commit -qm "Do $MU_TASK"';

export const STOP_IN_REBASE = `${COMMIT}; GIT_SEQUENCE_EDITOR=true git rebase -i --exec false HEAD~`;

/**
 * Writes a worker, and gives its path. Each key of `cases` is a shell pattern for `task:attempt`;
 * other tasks are done well. Every brief is kept, and starts and ends are logged.
 */
export function worker(world, cases = {}, otherwise = COMMIT) {
  const branches = Object.entries({ ...cases, "*": otherwise }).map(
    ([pattern, body]) => `${pattern}) ${body} ;;`,
  );
  writeScript(
    world,
    "worker.sh",
    `attempt=1
while [ -e "$HOME/brief.$MU_TASK.$attempt" ]; do attempt=$((attempt + 1)); done
cat >"$HOME/brief.$MU_TASK.$attempt"
echo "+ $MU_TASK $MU_AGENT_NAME" >>"$HOME/shifts"
trap 'echo "- $MU_TASK $MU_AGENT_NAME" >>"$HOME/shifts"' EXIT
await() { until [ -e "$HOME/$1" ]; do sleep 0.05; done; }
case "$MU_TASK:$attempt" in
${branches.join("\n")}
esac`,
  );
  return join(world.path, "worker.sh");
}

/** The same worker as an agent runs it, which has to find its task in the brief and close it. */
export const asAgent = (script) =>
  `brief=$(cat); export MU_TASK=$(echo "$brief" | sed -n '1s|^# [A-Za-z]* [a-z]*/\\([^:]*\\):.*|\\1|p')
echo "$brief" | ${script} && git mu task close "$MU_TASK" --evidence done`;

export const hasStarted = (world, task, attempt = 1) =>
  existsSync(join(world.path, "home", `brief.${task}.${attempt}`));

export const briefOf = (world, task, attempt = 1) => world.read(`home/brief.${task}.${attempt}`);

/** The tasks that were being worked on, after each start. */
export function crowds(world) {
  const working = new Set<string>();
  return world
    .read("home/shifts")
    .trim()
    .split("\n")
    .flatMap((line) => {
      const [sign, task] = line.split(" ");
      if (sign === "-") return working.delete(task) && [];
      return [[...working.add(task)]];
    });
}

/** Adds many tasks in one write. */
export async function addTasks(repo, tasks) {
  const input = tasks.map((task) => JSON.stringify(task)).join("\n");
  const { exitCode, stderr } = await repo.start("git", ["mu", "task", "import", "-"], { input });
  if (exitCode !== 0) throw new Error(stderr);
}

/** `git mu run --json` as a process of its own, which a test can signal. */
export const startRun = (repo, ...args) =>
  repo.start("git-mu", ["run", "--json", ...args], { detached: true });
