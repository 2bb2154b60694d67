import { range } from "../support/world.mjs";
import { randomGraph } from "./plans.mjs";
import { median, printTable } from "./timing.mjs";

const SIZE = 100_000;
const RUNS = 3;

const task = (i, blockedBy = []) => ({ name: `t${i}`, title: `Make part ${i}`, blockedBy });

const beadsIssue = ({ name, title, blockedBy, notes }) => ({
  id: name,
  title,
  status: "open",
  priority: 2,
  description: notes[0]?.content,
  created_at: "2026-01-31T09:30:00.123456-08:00",
  dependencies: blockedBy.map((id) => ({ issue_id: name, depends_on_id: id, type: "blocks" })),
});

const FILES = [
  ["Random graph", () => randomGraph(SIZE / 10)],
  ["Random graph", () => randomGraph(SIZE)],
  // Each task comes before the one that it waits on, which is the deepest walk there can be.
  ["One chain", () => range(SIZE).map((i) => task(i, i + 1 < SIZE ? [`t${i + 1}`] : []))],
  ["One umbrella", underOneUmbrella],
  ["One title, no names", () => range(SIZE).map(() => ({ title: "Fix it" }))],
  ["Random graph, from beads", () => randomGraph(SIZE).map(beadsIssue), "--from=beads"],
];

function underOneUmbrella() {
  const parts = range(SIZE - 1).map((i) => task(i));
  return [{ name: "all", umbrella: true, blockedBy: parts.map(({ name }) => name) }, ...parts];
}

async function seconds(repo, command) {
  const start = performance.now();
  const { exitCode, stderr } = await repo.start("sh", ["-c", `git mu ${command} >/dev/null`]);
  if (exitCode !== 0) throw new Error(`${command} exited ${exitCode}: ${stderr}`);
  return (performance.now() - start) / 1000;
}

export default async function (world) {
  const rows = [];
  for (const [label, make, flag = ""] of FILES) {
    const records = make();
    world.write({ "tasks.jsonl": records.map((record) => JSON.stringify(record)).join("\n") });
    const importing = `task import ../tasks.jsonl ${flag}`;
    const times = [[], [], []];
    for (const run of range(RUNS)) {
      const repo = await world.init(`import-${rows.length}-${run}`);
      await repo.mu("workstream init app");
      for (const [i, command] of [importing, importing, "task export"].entries()) {
        times[i].push(await seconds(repo, command));
      }
      const { total } = await repo.mu("task list -n 1");
      if (total !== records.length) throw new Error(`${label}: ${total} tasks were imported`);
    }
    rows.push([label, records.length, ...times.map((each) => `${median(each).toFixed(2)} s`)]);
  }
  printTable(["File", "Tasks", "Import", "Import again", "Export"], rows);
}
