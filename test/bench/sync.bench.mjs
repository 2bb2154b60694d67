import assert from "node:assert/strict";
import { range } from "../support/world.mjs";
import { randomGraph, repositoryWith } from "./plans.mjs";
import { printTable, ratioCell, timeCommand } from "./timing.mjs";

const TASKS = 10_000;
const OPS_A_SIDE = 100;

/** Notes, edits and new tasks, each an op of its own. */
async function makeOps(repo, side) {
  for (const i of range(OPS_A_SIDE)) {
    const task = `t${side * 1000 + i}`;
    if (i % 3 === 0) await repo.mu("task note", task, `Finding ${i} of side ${side}`);
    else if (i % 3 === 1) await repo.mu("task update", task, "-t", `Title ${i} of side ${side}`);
    else await repo.add(`new-${side}-${i}`, "-b", task);
  }
}

export default async function (world) {
  const theirs = await repositoryWith(world, "theirs", randomGraph(TASKS));
  const remote = await world.addRemote(theirs);
  await theirs.mu("sync origin");
  const ours = await world.clone(remote, "ours");
  await ours.mu("sync origin");

  const idle = await timeCommand(ours, () => "git mu sync");
  const fresh = await timeCommand(
    world,
    () => "{ git -C new mu sync origin && git -C new mu task next; }",
    {
      runs: 7,
      // A clone by path would come with the plan's objects already linked in.
      before: () => "rm -rf new && git clone --quiet --no-local remote.git new",
    },
  );

  await Promise.all([makeOps(ours, 1), makeOps(theirs, 2)]);
  await theirs.mu("sync");
  // The index is sealed with its files' times, so the copies must keep them.
  await world.start("sh", ["-c", "mkdir saved && cp -a ours remote.git saved"]);
  // The copy's config is a new file, which `verify` reads as any earlier command would have.
  const restore =
    "rm -rf ours remote.git && cp -a saved/* . && sync && sleep 0.05 && { git -C ours mu verify; :; }";
  await world.start("sh", ["-c", restore]);
  const { pulled, pushed } = await ours.mu("sync");
  assert.deepEqual([pulled, pushed], [OPS_A_SIDE, OPS_A_SIDE + 1]);
  const merge = await timeCommand(world, () => "git -C ours mu sync", {
    before: () => restore,
    runs: 41,
    // The code cache takes a few runs to learn what a merge calls.
    warmUps: 10,
  });
  const claim = await timeCommand(ours, () => "git mu task claim --next");

  printTable(
    [`${TASKS} tasks, local remote`, "Time (times `node -e 0`)", "Target"],
    [
      ["Sync with nothing to do", ratioCell(idle, 3), 3],
      [`Merge of ${OPS_A_SIDE} ops a side`, ratioCell(merge, 10), 10],
      ["A fresh clone's first sync and `task next`", ratioCell(fresh, 30), 30],
      ["A confirmed claim, with no rival", ratioCell(claim), ""],
    ],
  );
}
