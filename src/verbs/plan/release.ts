import { editTask } from "../../flows/scope.ts";
import { publish } from "../../flows/share/publish.ts";
import { isOwnedElsewhere } from "../../flows/task/ownership.ts";
import { step } from "../../model/command.ts";
import { RELEASED } from "../../model/dispatch.ts";
import { conflictError } from "../../model/errors.ts";
import { move } from "../../model/lifecycle.ts";
import { fullName } from "../../model/lookup.ts";
import { defineVerb } from "../define.ts";
import { evidence, taskName, workstream } from "../fields.ts";
import { taskView } from "../views/task.ts";
import { movedText } from "./move-verb.ts";

export default defineVerb({
  summary: "Give up a claim",
  details:
    "The workspace is left as it is. Its commits are rescued when it next moves, and never become another task's.",
  examples: ["task release parser"],
  input: {
    name: taskName,
    force: { type: "flag", help: "release a task that was claimed in another clone" },
    evidence,
    workstream,
  },

  async run(context, input) {
    const result = await editTask(context, input, "task.release", (plan, task) => {
      if (isOwnedElsewhere(context, task) && !input.force) {
        throw conflictError(
          "task_owned",
          `${task.name} is owned by ${task.progress.owner?.name} in another clone.`,
          step("take it from them", "task release", fullName(plan, task), "--force"),
        );
      }
      const released = move(plan, task, "release", ["active"], "todo");
      const changed = released !== task;
      // It counts as an attempt, or `run` would hand the task straight back for ever.
      const gaveUp = task.progress.owner?.name === context.agentName();
      const content = input.evidence ?? (gaveUp && "Its owner gave it up.");
      if (changed && content) plan.note(task, { kind: gaveUp ? RELEASED : "evidence", content });
      plan.summary = `release ${task.name}`;
      return { task: taskView(plan, released), changed };
    });
    await publish(context, [result.task.workstream]);
    return result;
  },

  text: movedText,
});
