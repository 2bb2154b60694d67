import { locate } from "../../flows/scope.ts";
import { ensureWorkspace } from "../../flows/workspace/refresh.ts";
import { defineVerb } from "../define.ts";
import { agentName, workstream } from "../fields.ts";
import { placedLines, placedView } from "../views/workspace.ts";

export default defineVerb({
  summary: "Make an agent's workspace: a detached worktree, set up, with ports of its own",
  details:
    "It starts at the base of the task that the agent owns, or else at the target. Repeating it changes nothing.",
  examples: ["workspace create worker-1"],
  input: { agent: agentName, workstream },

  async run(context, { agent, workstream }) {
    const placed = await ensureWorkspace(
      context,
      await locate(context, "agent", { name: agent, workstream }),
    );
    return { ...placedView(placed), created: placed.created };
  },

  text: (placed) => [placed.path, placedLines(placed)],
});
