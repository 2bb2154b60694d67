import { hasAgentClis, useAgentClis } from "./agent-clis.mjs";
import { test as base } from "./crew-fixtures.ts";
import { needs } from "./fixtures.ts";
import { ModelServer } from "./model-server.mjs";

export { CLIS, spawnCli } from "./agent-clis.mjs";
export { until } from "./crew.mjs";

/** Adds `model`: a scripted model server, and the real CLIs set up to use it in `repo`. */
export const test = base.extend({
  model: async ({ world, repo, task, skip }, use) => {
    needs({ task, skip }, hasAgentClis, "the agent CLIs: npm ci --prefix test/agent-clis");
    const model = await ModelServer.start();
    await useAgentClis(world, repo, model);
    await use(model);
    model.stop();
  },
});
