import { randomGraph, repositoryWith } from "./plans.mjs";
import { printTable, ratioCell, timeCommand } from "./timing.mjs";
import { passGate } from "./verbs.mjs";

/** In an order in which each finds what it needs. `%` is the run's number. */
const COMMANDS = [
  "task add n% -t New --triage -b t0",
  "task accept n%",
  "task update n% -i 9",
  "task unblock n% --by t0",
  "task park n% --why Later",
  "task unpark n%",
  "task brief n%",
  "workspace create w%",
  "task claim n% --for w%",
  "workspace path w%",
  "workspace list",
  "workspace commits w%",
  "workspace refresh w%",
  "task close n%",
  "task wait n%",
  "task open n%",
  "workspace free w%",
  "task delete n% --yes",
  "task tree t5000",
  "task graph",
  "task export",
  "log Hello",
  "undo",
  "conflicts",
  "gate run",
  "gate list",
  "land --dry-run",
  "agent list",
  "rescue list",
  "workstream list",
  "doctor",
  "db backup --force ../plan.bundle",
  "help",
];

/** The verbs that no other suite times, at 10,000 tasks. */
export default async function others(world) {
  const repo = await repositoryWith(world, "others", randomGraph(10_000));
  await passGate(repo);
  const rows = [];
  for (const command of COMMANDS) {
    const time = await timeCommand(repo, (i) => `git mu ${command.replaceAll("%", i)}`, {
      runs: 5,
    });
    rows.push([`\`${command.replaceAll("%", "1")}\``, ratioCell(time)]);
  }
  printTable(["Command", "Time"], rows);
}
