import { ratioCell, timeCommand } from "./timing.mjs";

/** Ratios to `node -e 0`, for reads and for writes. */
export const targetsAt = (size) => (size > 10_000 ? [2, 3] : [1.5, 2.3]);

/** Gives the repository a gate, which its commit has passed, so that `verify` has something to say. */
export async function passGate(repo) {
  await repo.commit({ ".muconfig": '[mu "gate.test"]\ncommand = true\n' });
  await repo.mu("init");
  await repo.mu("gate run");
}

/**
 * Times the verbs that agents call most, as whole processes, on any repository. Writes go first, so
 * reads meet a used index. Gives a column of cells, by verb.
 */
export async function timeVerbs(repo, { size, runs, focus }) {
  const names = await repo.names("task list --status OPEN -n 0");
  const some = (i) => focus ?? names[(i * 7919) % names.length];
  const [read, write] = targetsAt(size);
  await passGate(repo);
  const verbs = [
    ["add", write, (i) => `task add new${i} -t "One more task"`],
    ["note", write, (i) => `task note ${some(i)} "What was learned today"`],
    ["block", write, (i) => `task block ${some(i)} --by new${i}`],
    ["claim", write, (i) => `task claim new${i} --for w${i}`],
    ["close", write, (i) => `task close new${i}`],
    ["next", read, () => "task next"],
    ["show", read, (i) => `task show ${some(i)}`],
    ["notes", read, (i) => `task notes ${some(i)}`],
    ["state", read, () => "state"],
    ["list", read, () => "task list"],
    ["log", read, () => "log"],
    ["verify", read, () => "verify"],
  ];
  const column = new Map([["node -e 0", ""]]);
  let peak = 0;
  for (const [name, target, command] of verbs) {
    const time = await timeCommand(repo, (i) => `git mu ${command(i)}`, { runs });
    column.set("node -e 0", `${time.floor.toFixed(0)} ms`).set(name, ratioCell(time, target));
    peak = Math.max(peak, await peakMegabytes(repo, command(runs + 100)));
  }
  // The best tasks are kept until the next write, so that is when they cost most.
  const add = (prefix) => (i) => `git mu task add ${prefix}${i} -t "One more task"`;
  const waiting = (i) => `${add("gate")(i)}; ${add("waits")(i)} -b gate${i}`;
  const harder = [
    ["next, after a write", () => "task next", add("first")],
    ["state, after a write", () => "state", add("second")],
    ["claim --next", (i) => `task claim --next --for n${i}`, add("third")],
    ["block, by a task that waits", (i) => `task block ${some(i)} --by waits${i}`, waiting],
    ["show --json", (i) => `task show ${some(i)} --json`],
    ["list --json", () => "task list --json"],
    ["list --owner", () => "task list --owner w7"],
    ["list --grep", () => "task list --grep 77"],
  ];
  for (const [name, command, before] of harder) {
    const time = await timeCommand(repo, (i) => `git mu ${command(i)}`, { runs, before });
    column.set(name, ratioCell(time, targetsAt(size)[/^(claim|block)/.test(name) ? 1 : 0]));
  }
  return column.set("peak memory", `${peak.toFixed(0)} MB`);
}

async function peakMegabytes(repo, command) {
  const home = repo.at(repo.env.HOME);
  home.write({
    "peak.cjs": "process.on('exit', () => console.error(process.resourceUsage().maxRSS))",
  });
  // Through a shell, since a forked process starts with its parent's peak.
  const measured = repo.with({ NODE_OPTIONS: `--require ${home.path}/peak.cjs` });
  const { stderr } = await measured.start("sh", ["-c", `git mu ${command} >/dev/null`]);
  return Number(stderr.trim().split("\n").at(-1)) / 1024;
}
