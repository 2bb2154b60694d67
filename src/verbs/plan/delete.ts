import { editTask, readTask } from "../../flows/scope.ts";
import { step } from "../../model/command.ts";
import type { NamedState } from "../../model/lookup.ts";
import { dependentsOf } from "../../model/queries.ts";
import type { Task } from "../../model/task.ts";
import { plural, someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { taskName, workstream, yes } from "../fields.ts";
import { nextLine } from "../views/layout.ts";
import { nameOf, taskView } from "../views/task.ts";

const losses = (source: NamedState, task: Task) => ({
  task: taskView(source, task),
  notes: source.state.noteCount(task.id),
  dependents: dependentsOf(source.state, task).map(({ name }) => name),
});

export default defineVerb({
  summary: "Delete a task, with its notes and edges",
  examples: ["task delete parser", "task delete parser --yes"],
  input: { name: taskName, yes, workstream },

  async run(context, input) {
    if (!input.yes) {
      const { version, task } = await readTask(context, input);
      return { ...losses(version, task), deleted: false };
    }
    return editTask(context, input, "task.delete", (plan, task) => {
      const lost = losses(plan, task);
      plan.remove(task);
      plan.summary = `delete ${task.name}`;
      return { ...lost, deleted: true };
    });
  },

  text: ({ task, notes, dependents, deleted }) => [
    `${deleted ? "Deleted" : "Would delete"} ${task.name} (${task.substate}) and ${plural(notes, "note")}.`,
    dependents.length > 0 && `No longer blocked by it: ${someOf(dependents)}.`,
    task.commits.length > 0 &&
      !task.landed &&
      `Its ${plural(task.commits.length, "commit")} will not land.`,
    !deleted && nextLine(step("delete it", "task delete", nameOf(task), "--yes")),
  ],
});
