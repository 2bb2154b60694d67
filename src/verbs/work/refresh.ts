import { requireWorkspace } from "../../flows/workspace/find.ts";
import { refreshWorkspace } from "../../flows/workspace/refresh.ts";
import { shortId, someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { placedLines, placedView } from "../views/workspace.ts";
import { ownAgent } from "./own-agent.ts";

export default defineVerb({
  summary: "Move a workspace to its current base",
  details:
    "Commits and edits for the task in progress are carried along. Anything unrecorded is first pinned under a ref. Exit 4 in the middle of a rebase.",
  examples: ["workspace refresh worker-1"],
  input: { agent: ownAgent, workstream },

  async run(context, input) {
    const { workstream, agent } = await requireWorkspace(context, input);
    const refreshed = await refreshWorkspace(context, { workstream, name: agent });
    return { ...placedView(refreshed), task: refreshed.task, builtOn: refreshed.builtOn };
  },

  text: ({ agent, base, task, builtOn, ...placed }) => [
    `${agent}'s base is ${shortId(base ?? "")}: the target` +
      `${builtOn.length > 0 ? ` with ${someOf(builtOn)}` : ""}${task ? `, for ${task}` : ""}.`,
    placedLines(placed),
  ],
});
