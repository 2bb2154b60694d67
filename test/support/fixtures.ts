import { delimiter } from "node:path";
import { test as base } from "vitest";
import { World } from "./world.mjs";

export { PROJECT, range } from "./world.mjs";

/** Skips a test for a missing tool, and says so. In CI it fails instead. */
export function needs(context, isPresent, what) {
  if (isPresent) return;
  if (process.env.CI) throw new Error(`This test needs ${what}`);
  console.warn(`Skipped "${context.task.name}": it needs ${what}`);
  context.skip();
}

export const test = base.extend({
  world: async ({}, use) => {
    const world = World.create();
    await use(world);
    world.remove();
  },
  /** A repository with one commit, the workstream `app`, and no remote. */
  repo: async ({ world }, use) => {
    const repo = await world.init();
    await repo.mu("workstream init app");
    await use(repo);
  },
  /** A bare `origin` for `repo`, which has `main` and no tasks. */
  remote: async ({ world, repo }, use) => use(await world.addRemote(repo)),
});

/** Has a world run git 2.54 or later: `MU_TEST_NEW_GIT` names the folder that holds it. */
export async function useNewGit(context, world) {
  const folder = process.env.MU_TEST_NEW_GIT;
  if (folder) world.env.PATH = `${folder}${delimiter}${world.env.PATH}`;
  const [major, minor] = (await world.git("version")).match(/\d+/g).map(Number);
  needs(context, major > 2 || minor >= 54, "git 2.54 or later; set MU_TEST_NEW_GIT to its folder");
}
