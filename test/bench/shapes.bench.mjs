import { resolve } from "node:path";
import { range } from "../support/world.mjs";
import { timeFaces } from "./faces.bench.mjs";
import { randomGraph, repositoryWith } from "./plans.mjs";
import { printColumns, ratioCell, timeCommand } from "./timing.mjs";
import { timeVerbs } from "./verbs.mjs";

const SIZE = 10_000;
const task = (i, more) => ({ name: `t${i}`, title: `Make part ${i}`, ...more });

/** Each gives a repository, and perhaps the task that `note`, `block`, `show` and `notes` aim at. */
const SHAPES = {
  "No estimates": async (world) => ({
    repo: await repositoryWith(
      world,
      "ties",
      randomGraph(SIZE).map(({ blockedBy }, i) => task(i, { blockedBy })),
    ),
  }),
  "One chain": async (world) => ({
    repo: await repositoryWith(
      world,
      "chain",
      range(SIZE).map((i) => task(i, { blockedBy: i ? [`t${i - 1}`] : [] })),
    ),
  }),
  async "One umbrella"(world) {
    const parts = range(SIZE - 1).map((i) => task(i));
    const all = { name: "all", umbrella: true, blockedBy: parts.map(({ name }) => name) };
    return { repo: await repositoryWith(world, "umbrella", [all, ...parts]), umbrella: "all" };
  },
  async "10,000 notes on a task"(world) {
    const notes = range(SIZE).map((i) => ({ content: `Finding ${i}. `.repeat(12) }));
    return { repo: await repositoryWith(world, "notes", [task(0, { notes })]), focus: "t0" };
  },
  async "200 workstreams"(world) {
    const repo = await repositoryWith(world, "many", randomGraph(50));
    for (const i of range(199)) {
      await repo.mu("workstream init", `other-${i}`);
      await repo.mu("task import ../many.jsonl -w", `other-${i}`);
    }
    return { repo: repo.with({ MU_WORKSTREAM: "app" }) };
  },
  async "1 GB pack"(world) {
    const repo = await repositoryWith(world, "large", randomGraph(SIZE));
    const fill =
      "for i in 1 2 3 4; do git update-ref refs/large/$i $(head -c 256M /dev/urandom | git hash-object -w --stdin); done";
    await repo.git("config core.compression 0");
    await repo.start("sh", ["-c", `${fill}; git -c core.bigFileThreshold=1m gc --quiet`]);
    await repo.git("config --unset core.compression");
    return { repo };
  },
};

/** `MU_BENCH_BEADS` names a beads file to time as well. */
async function backlog(world) {
  const repo = await world.init("beads");
  await repo.mu("workstream init app");
  await repo.mu("task import --from beads", resolve(process.env.MU_BENCH_BEADS));
  return { repo };
}

/** The same verbs, aimed at the task that has all the others for blockers. */
async function timeUmbrella(repo, name) {
  const before = (i) => `git mu task add part${i} -t "One more part"`;
  const column = new Map();
  for (const [row, command, options] of [
    ["show", () => `show ${name}`],
    ["show --json", () => `show ${name} --json`],
    ["note", () => `note ${name} Learned`],
    ["block", (i) => `block ${name} --by part${i}`, { before }],
  ]) {
    column.set(
      row,
      ratioCell(await timeCommand(repo, (i) => `git mu task ${command(i)}`, options)),
    );
  }
  return column;
}

export default async function shapes(world) {
  const [columns, ofUmbrella, kept] = [{}, {}, { library: {}, MCP: {} }];
  for (const [name, make] of Object.entries({
    ...SHAPES,
    ...(process.env.MU_BENCH_BEADS && { Backlog: backlog }),
  })) {
    const { repo, focus, umbrella } = await make(world);
    columns[name] = await timeVerbs(repo, { size: SIZE, runs: 31, focus });
    for (const [face, times] of Object.entries(await timeFaces(repo, { focus })))
      kept[face][name] = times;
    if (umbrella) ofUmbrella[name] = await timeUmbrella(repo, umbrella);
  }
  printColumns(columns);
  for (const [face, byShape] of Object.entries(kept)) {
    console.log(`${face}:\n`);
    printColumns(byShape);
  }
  printColumns(ofUmbrella);
}
