import fc from "fast-check";
import { range, test } from "../support/fixtures.ts";
import { drain, raceClones, shareTasks } from "../support/fleet-races.ts";
import { playInMemory, playOnGit, runs } from "../support/histories.ts";
import { joined } from "../support/sharing.ts";

const SLOW = { timeout: 900_000 };

const sixteenClones = (world, remote) =>
  Promise.all(range(16).map((i) => joined(world, remote, `clone-${i}`)));

test("16 clones race for one task, 20 rounds", SLOW, async ({ world, repo, remote }) => {
  await shareTasks(repo, 20);
  await raceClones(await sixteenClones(world, remote), 20);
});

test("16 clones drain 200 tasks with claim --next", SLOW, async ({ world, repo, remote }) => {
  await shareTasks(repo, 200);
  await drain(await sixteenClones(world, remote), 200);
});

test("more random histories, in memory and on real clones", SLOW, async () => {
  await fc.assert(playInMemory(), runs(10_000, 2));
  await fc.assert(playOnGit(), { ...runs(20, 2), endOnFailure: true });
});
