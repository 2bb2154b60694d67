import { currentAssignment } from "../../flows/task/ownership.ts";
import { requireWorkspace } from "../../flows/workspace/find.ts";
import { freeWorkspace } from "../../flows/workspace/workspaces.ts";
import { step } from "../../model/command.ts";
import { defineVerb } from "../define.ts";
import { agentName, workstream } from "../fields.ts";
import { nextLine } from "../views/layout.ts";
import { rescueLine } from "../views/workspace.ts";

export default defineVerb({
  summary: "Remove a workspace, rescuing any work that only it holds",
  details:
    "Unrecorded commits, edits and untracked files are pinned under a ref first, so it needs no --yes. Files that git ignores go with it.",
  examples: ["workspace free worker-1"],
  input: {
    agent: agentName,
    yes: { type: "flag", short: "y", help: "accepted, as on other verbs that remove things" },
    workstream,
  },

  async run(context, input) {
    const workspace = await requireWorkspace(context, input);
    const { agent, workstream, path } = workspace;
    const owned = await currentAssignment(context, { workstream, name: agent });
    const stillOwns = owned && `${owned.source.workstream}/${owned.task.name}`;
    return { agent, workstream, path, rescued: await freeWorkspace(context, workspace), stillOwns };
  },

  text: ({ agent, rescued, stillOwns }) => [
    `Freed ${agent}'s workspace.`,
    rescueLine(rescued),
    stillOwns && [
      `${agent} still owns ${stillOwns}.`,
      nextLine(step("give it up", "task release", stillOwns)),
    ],
  ],
});
