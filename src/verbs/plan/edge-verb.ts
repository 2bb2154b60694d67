import { editTask, sibling } from "../../flows/scope.ts";
import { usageError } from "../../model/errors.ts";
import { someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { taskName, workstream } from "../fields.ts";
import { taskView } from "../views/task.ts";

/** `task block` and `task unblock`. */
export function edgeVerb(action: "block" | "unblock", help: { summary: string; details?: string }) {
  return defineVerb({
    ...help,
    examples: [`task ${action} cache --by parser`],
    input: {
      name: taskName,
      by: {
        type: "list",
        short: "b",
        required: true,
        placeholder: "tasks",
        names: "task",
        help: "its blockers",
      },
      workstream,
    },

    run: (context, input) =>
      editTask(context, input, `task.${action}`, (plan, task) => {
        if (input.by.length === 0) throw usageError("usage", "--by names no task.");
        for (const name of input.by) plan[action](task, sibling(plan, name));
        plan.summary = `${action} ${task.name} by ${input.by.join(", ")}`;
        return { task: taskView(plan, plan.current(task)), changed: plan.changes.length > 0 };
      }),

    text: ({ task }) =>
      task.blockedBy.length > 0
        ? `${task.name} is blocked by ${someOf(task.blockedBy)}.`
        : `${task.name} has no blockers.`,
  });
}
