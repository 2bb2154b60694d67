import { previewTeardown, teardown } from "../../flows/history/teardown.ts";
import { step } from "../../model/command.ts";
import { checkName } from "../../model/names.ts";
import { plural, someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { yes } from "../fields.ts";
import { nextLine } from "../views/layout.ts";
import { rescueLine } from "../views/workspace.ts";

export default defineVerb({
  summary: "End a workstream: delete its tasks, close its panes and free its workspaces",
  details:
    "Work that only a workspace holds is rescued first. The log stays, and `undo` brings the tasks back.",
  examples: ["workstream teardown auth", "workstream teardown auth --yes"],
  input: {
    name: {
      type: "string",
      positional: true,
      required: true,
      names: "workstream",
      help: "the workstream",
    },
    yes,
  },

  run: (context, { name, yes }) =>
    (yes ? teardown : previewTeardown)(context, checkName("workstream", name)),

  text: ({ workstream, counts, agents, workspaces, rescued, tornDown, group }) => [
    `${tornDown ? "Tore" : "Would tear"} down ${workstream}: ${plural(counts.total, "task")}` +
      ` (${counts.open} open, ${counts.inProgress} in progress).`,
    counts.landable > 0 && `The commits of ${plural(counts.landable, "done task")} will not land.`,
    agents.length > 0 && `${tornDown ? "Closed" : "Would close"} the panes of ${someOf(agents)}.`,
    workspaces.length > 0 &&
      `${tornDown ? "Freed" : "Would free"} the workspaces of ${someOf(workspaces)}.`,
    rescued.map(rescueLine),
    group && `To bring the tasks back: ${step("undo it", "undo", group, "--yes").command}`,
    !tornDown && nextLine(step("tear it down", "workstream teardown", workstream, "--yes")),
  ],
});
