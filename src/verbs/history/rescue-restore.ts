import { requireRescue, restoreRescue } from "../../flows/history/rescued.ts";
import { defineVerb } from "../define.ts";
import { rescueView } from "../views/rescue.ts";

export default defineVerb({
  summary: "Put rescued work on a new branch",
  details: "Uncommitted edits are the branch's last commit. No file in any worktree changes.",
  examples: ["rescue restore auth/worker-1/3fa85f6457c1", "rescue restore 3fa85f64 --branch spike"],
  input: {
    name: {
      type: "string",
      positional: true,
      required: true,
      help: "its name in the list, its ref, or the start of its commit",
    },
    branch: {
      type: "string",
      placeholder: "name",
      help: "the branch; rescued/<name> unless given",
    },
  },

  async run(context, { name, branch }) {
    const rescue = await requireRescue(context, name);
    return { ...rescueView(rescue), branch: await restoreRescue(context, rescue, branch) };
  },

  text: ({ branch }) => `The work is on branch ${branch}.`,
});
