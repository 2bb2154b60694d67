import { chooseWorkstream, locate } from "../../flows/scope.ts";
import { claimTask } from "../../flows/task/claim.ts";
import { usageError } from "../../model/errors.ts";
import { oneLine } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { evidence, taskName, workstream } from "../fields.ts";
import { toOwner } from "../hosts/routes.ts";
import { taskView } from "../views/task.ts";
import { placedLines } from "../views/workspace.ts";

export default defineVerb({
  summary: "Take a ready task, and put the owner's workspace at its base",
  details:
    "Exit 4 if the task is owned or not ready. With --next, exit 3 if nothing is ready. In a shared workstream the claim counts once the remote has it: exit 9 if that is out of reach.",
  examples: ["task claim parser --for worker-1 --workspace", "task claim --next"],
  input: {
    name: { ...taskName, required: false },
    next: { type: "flag", help: "take the best ready task" },
    for: {
      type: "string",
      short: "f",
      placeholder: "agent",
      names: "agent",
      help: "the owner, if not the actor",
    },
    workspace: { type: "flag", help: "make the owner a workspace if it has none" },
    evidence,
    force: { type: "flag", help: "take it even if it is owned or blocked" },
    offline: { type: "flag", help: "do not ask the remote; the claim can lose at the next sync" },
    workstream,
  },

  elsewhere: toOwner,

  async run(context, input) {
    if (input.next === (input.name !== undefined)) {
      throw usageError("usage", "Name one task, or give --next.");
    }
    const located =
      input.name === undefined
        ? { workstream: await chooseWorkstream(context, input.workstream), name: undefined }
        : await locate(context, "task", { ...input, name: input.name });
    const { source, task, placed } = await claimTask(context, {
      ...input,
      ...located,
      agent: input.for,
      makeWorkspace: input.workspace,
    });
    return {
      task: taskView(source, task),
      path: placed?.workspace.path ?? null,
      rescued: placed?.rescued ?? null,
      conflicts: placed?.conflicts ?? [],
    };
  },

  text: ({ task, ...placed }) => [
    `${oneLine(task.owner ?? "")} owns ${task.name}: ${oneLine(task.title, 72)}`,
    placed.path && `Workspace: ${placed.path}`,
    placedLines(placed),
  ],
});
