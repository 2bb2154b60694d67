import { randomGraph, repositoryWith } from "./plans.mjs";
import { printColumns, ratioCell, timeCommand } from "./timing.mjs";
import { passGate } from "./verbs.mjs";

/** The first command after something has taken a cache away, or another clone has written. */
export default async function cold(world) {
  const columns = {};
  for (const size of [100, 10_000, 100_000]) {
    const repo = await repositoryWith(world, `cold-${size}`, randomGraph(size));
    await passGate(repo);
    const remote = await world.addRemote(repo, `remote-${size}.git`);
    await repo.mu("sync origin");
    const other = await world.clone(remote, `other-${size}`);
    await other.mu("sync origin");
    const cases = {
      "`next`, with no index": ["rm -r .git/mu/index", "task next"],
      "`next`, with no code cache": ['rm -rf "$XDG_CACHE_HOME"', "task next"],
      "`state`, just synced": [
        `git -C ${other.path} mu task add -t New && git -C ${other.path} mu sync && git mu sync`,
        "state",
      ],
      "`verify`, of a new commit": ["git commit --quiet --allow-empty -m More", "verify"],
      "`next`, just packed": ["git gc --quiet", "task next"],
      "`add`, just packed": ["git gc --quiet", "task add -t Another"],
    };
    const column = new Map();
    for (const [name, [before, command]] of Object.entries(cases)) {
      const time = await timeCommand(repo, () => `git mu ${command}`, {
        runs: before.includes("index") ? 3 : 9,
        warmUps: 1,
        before: () => before,
      });
      column.set(name, ratioCell(time));
    }
    columns[`${size.toLocaleString("en")} tasks`] = column;
  }
  printColumns(columns);
}
