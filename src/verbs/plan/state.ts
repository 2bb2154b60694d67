import type { Context } from "../../flows/context.ts";
import { liveWorkstreams, namedWorkstream, readWorkstream } from "../../flows/scope.ts";
import { SCRATCH } from "../../model/names.ts";
import { emptyVersion } from "../../store/version.ts";
import { defineVerb, type Frame } from "../define.ts";
import { workstream } from "../fields.ts";
import { stateText, stateView } from "../views/state.ts";

async function* watch(context: Context, flag: string | undefined): AsyncGenerator<Frame> {
  const { versionsOf } = await import("../../flows/task/wait.ts");
  let shown = "";
  // What the agents are doing changes without a write.
  for await (const version of versionsOf(context, flag, { repeat: true })) {
    const view = await stateView(context, version);
    const json = JSON.stringify(view);
    if (json === shown) continue;
    shown = json;
    yield { json: view, text: stateText(view), replaces: true };
  }
}

async function firstStep(context: Context) {
  const settings = await context.settings();
  const mayBeShared = settings.remotes().includes("origin") && !settings.get("mu.remote");
  return {
    firstStep: settings.get("mu.target") ? "git mu workstream init main" : "git mu init",
    toJoin: mayBeShared ? "git mu init --remote origin" : null,
  };
}

export default defineVerb({
  summary: "Show a workstream at a glance",
  details:
    "Each list is cut short; `counts` and `blockerCount` have the whole numbers. Bare `git mu` does the same.",
  examples: ["state", "state --watch"],
  glance: true,
  input: { watch: { type: "flag", help: "show it again on each change" }, workstream },

  async run(context, input) {
    const named = namedWorkstream(context, input.workstream);
    const live = named ? [named] : await liveWorkstreams(context);
    const only = live.length === 1 ? live[0] : undefined;
    if (live.length > 0) return stateView(context, await readWorkstream(context, only));
    const scratch = await context.store.read(SCRATCH);
    if (scratch.tip) return stateView(context, scratch);
    const empty = await stateView(context, emptyVersion(SCRATCH));
    return { ...empty, workstream: null, ...(await firstStep(context)) };
  },

  text: (view) =>
    "firstStep" in view
      ? [
          "No workstreams in this clone.",
          view.toJoin && `If the plan is shared through origin, fetch it with: ${view.toJoin}`,
          `Next: ${view.firstStep}`,
        ]
      : stateText(view),

  follow: (context, input) => (input.watch ? watch(context, input.workstream) : undefined),
});
