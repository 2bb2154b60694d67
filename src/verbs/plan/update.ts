import { editTask } from "../../flows/scope.ts";
import { step } from "../../model/command.ts";
import { usageError } from "../../model/errors.ts";
import { defineVerb } from "../define.ts";
import { taskName, workstream } from "../fields.ts";
import { taskView } from "../views/task.ts";
import { taskFields } from "./task-fields.ts";

export default defineVerb({
  summary: "Change a task's title, worth, ground, labels or name",
  details: 'A list replaces the old one; "" empties it.',
  examples: ["task update parser -i 90 -e 2", `task update parser --files ""`],
  input: {
    name: taskName,
    ...taskFields,
    rename: { type: "string", placeholder: "name", help: "a new name" },
    workstream,
  },

  async run(context, input) {
    const { title, impact, effortDays, files, labels, rename } = input;
    const fields = { title, impact, effortDays, files, labels, name: rename };
    if (Object.values(fields).every((value) => value === undefined)) {
      throw usageError("usage", "Say what to change.", step("see what can be", "help task update"));
    }
    return editTask(context, input, "task.update", (plan, task) => {
      const updated = plan.update(task, fields);
      const changed = plan.changes.flatMap((change) =>
        change.kind === "field" ? change.field : [],
      );
      plan.summary = `update ${task.name}: ${changed.join(", ")}`;
      return { task: taskView(plan, updated), changed };
    });
  },

  text: ({ task, changed }) =>
    changed.length > 0
      ? `Updated ${task.name}: ${changed.join(", ")}.`
      : `${task.name} is unchanged.`,
});
