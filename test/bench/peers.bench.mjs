import { randomGraph, repositoryWith } from "./plans.mjs";
import { printColumns, timeCommand } from "./timing.mjs";

const numberOf = (name) => Number(name.slice(1)) + 1;
const uuidOf = (name) => `00000000-0000-4000-8000-${`${numberOf(name)}`.padStart(12, "0")}`;

/** Each loads the same graph, and gives its commands. `n` numbers a task that nothing blocks. */
const TOOLS = {
  "git mu": {
    program: "git-mu",
    load: (world, name, tasks) => repositoryWith(world, name, tasks),
    commands: (n) => ({
      add: 'git mu task add -t "One more"',
      ready: "git mu task next",
      show: `git mu task show t${n - 1}`,
      claim: `git mu task claim t${n - 1}`,
      note: `git mu task note t${n - 1} Learned`,
      close: `git mu task close t${n - 1}`,
    }),
  },
  Taskwarrior: {
    program: "task",
    async load(world, name, tasks) {
      const records = tasks.map(({ name, title, blockedBy }) => ({
        uuid: uuidOf(name),
        description: title,
        status: "pending",
        entry: 1_798_761_600,
        ...(blockedBy.length > 0 && { depends: blockedBy.map(uuidOf).join(",") }),
      }));
      // Its own file format, since its import takes many minutes at this size.
      const line = (record) =>
        `[${Object.entries(record)
          .map(([key, value]) => `${key}:"${value}"`)
          .join(" ")}]\n`;
      world.write({
        [`${name}/rc`]: "confirmation=no\nverbose=nothing\nnews.version=2.6.0\n",
        [`${name}/pending.data`]: records.map(line).join(""),
      });
      return world.at(name).with({ TASKRC: "rc", TASKDATA: "." });
    },
    commands: (n) => ({
      add: "task add One more",
      ready: "task ready limit:1",
      show: `task ${uuidOf(`t${n - 1}`)} info`,
      claim: `task ${uuidOf(`t${n - 1}`)} start`,
      note: `task ${uuidOf(`t${n - 1}`)} annotate Learned`,
      close: `task ${uuidOf(`t${n - 1}`)} done`,
    }),
  },
  "Backlog.md": {
    program: "backlog",
    async load(world, name, tasks) {
      const repo = await world.init(name);
      await repo.start("backlog", ["init", "bench", "--defaults", "--integration-mode", "none"]);
      await repo.start("backlog", ["config", "set", "remoteOperations", "false"]);
      for (const { name, title, blockedBy } of tasks) {
        const needs = blockedBy.map((blocker) => `TASK-${numberOf(blocker)}`);
        const fields = [
          `id: TASK-${numberOf(name)}`,
          `title: ${title}`,
          "status: To Do",
          "created_date: '2027-01-01 00:00'",
          `dependencies: [${needs}]`,
        ];
        repo.write({
          [`backlog/tasks/task-${numberOf(name)} - Part.md`]: `---\n${fields.join("\n")}\n---\n`,
        });
      }
      return repo;
    },
    commands: (n) => ({
      add: 'backlog task create "One more"',
      ready: "backlog task list --ready --plain",
      show: `backlog task view ${n} --plain`,
      claim: `backlog task edit ${n} -s "In Progress" -a worker`,
      note: `backlog task edit ${n} --append-notes Learned`,
      close: `backlog task edit ${n} -s Done`,
    }),
  },
};

/** Needs Taskwarrior 2 (`task`) and Backlog.md (`backlog`) on the path, and leaves out one that is not. */
export default async function peers(world) {
  const columns = {};
  for (const size of [100, 10_000]) {
    const tasks = randomGraph(size);
    const free = tasks
      .filter(({ blockedBy }) => blockedBy.length === 0)
      .map(({ name }) => numberOf(name));
    const loaded = [];
    for (const [tool, { program, load, commands }] of Object.entries(TOOLS)) {
      if ((await world.start("sh", ["-c", `command -v ${program}`])).exitCode !== 0) {
        console.log(`${tool} is not installed, so it is left out.\n`);
        continue;
      }
      const isSlow = size > 100 && program !== "git-mu";
      const options = isSlow ? { runs: 3, warmUps: 1 } : { runs: size > 100 ? 31 : 9 };
      const [place, column] = [await load(world, `${program}-${size}`, tasks), new Map()];
      columns[`${tool}, ${size.toLocaleString("en")}`] = column;
      loaded.push({ place, commands, options, column });
    }
    // A verb at a time, since a machine's speed drifts over minutes.
    for (const verb of Object.keys(TOOLS["git mu"].commands(1))) {
      for (const { place, commands, options, column } of loaded) {
        const { ms } = await timeCommand(place, (i) => commands(free[i])[verb], options);
        column.set(verb, `${Math.round(ms).toLocaleString("en")} ms`);
      }
    }
  }
  printColumns(columns);
}
