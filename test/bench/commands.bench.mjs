import { randomGraph, repositoryWith } from "./plans.mjs";
import { printTable, ratioCell, timeCommand } from "./timing.mjs";

const SIZES = [100, 10_000, 100_000];

/** Whole `git mu` processes on a random graph. Writes go first, so reads meet a used index. */
export default async function commands(world) {
  const columns = [];
  for (const size of SIZES) {
    const repo = await repositoryWith(world, `plan-${size}`, randomGraph(size));
    const [read, write] = size > 10_000 ? [2, 3] : [1.5, 2.3];
    const some = (i) => `t${(i * 7919) % size}`;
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
    ];
    const column = new Map();
    for (const [name, target, command] of verbs) {
      const time = await timeCommand(repo, (i) => `git mu ${command(i)}`);
      column.set("node -e 0", `${time.floor.toFixed(0)} ms`).set(name, ratioCell(time, target));
    }
    columns.push(column);
  }
  printTable(
    ["", ...SIZES.map((size) => `${size.toLocaleString("en")} tasks`)],
    [...columns[0].keys()].map((name) => [
      `\`${name}\``,
      ...columns.map((column) => column.get(name)),
    ]),
  );
}
