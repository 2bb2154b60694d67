import { spawnSync } from "node:child_process";
import { Crew } from "./crew.mjs";
import { test as base, needs } from "./fixtures.ts";

export { quote, scripted, until } from "./crew.mjs";

const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** Adds `crew`: a tmux server that ends with the test. */
export const test = base.extend({
  crew: async ({ world, task, skip }, use) => {
    needs({ task, skip }, hasTmux, "tmux");
    const crew = new Crew(world);
    await use(crew);
    await crew.stop();
  },
});
