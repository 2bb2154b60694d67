import { readWorkstream } from "../../flows/scope.ts";
import { publish } from "../../flows/share/publish.ts";
import { ceilingOf, setCeiling } from "../../model/dispatch.ts";
import { plural } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";

export default defineVerb({
  summary: "Show or set how many tasks may be in progress at once",
  details:
    "It binds `run` and `dispatch` in all clones together, and a run that is under way follows it. With none, each run has one worker a core.",
  examples: ["workstream ceiling", "workstream ceiling 6"],
  input: {
    tasks: { type: "count", positional: true, help: "the new ceiling; 0 removes it" },
    workstream,
  },

  async run(context, input) {
    const { workstream, state } = await readWorkstream(context, input.workstream);
    if (input.tasks === undefined) return { workstream, ceiling: ceilingOf(state) };
    const ceiling = input.tasks || null;
    await context.write(workstream, {
      intent: "workstream.ceiling",
      apply: (plan) => setCeiling(plan, ceiling),
    });
    await publish(context, [workstream]);
    return { workstream, ceiling };
  },

  text: ({ workstream, ceiling }) =>
    ceiling === null
      ? `${workstream} has no ceiling, so each run has one worker a core.`
      : `${workstream} may have ${plural(ceiling, "task")} in progress at once.`,
});
