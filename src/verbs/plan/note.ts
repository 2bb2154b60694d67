import { editTask } from "../../flows/scope.ts";
import { oneLine } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { taskName, workstream } from "../fields.ts";
import { noteView } from "../views/task.ts";

export default defineVerb({
  summary: "Add a note to a task",
  examples: [`task note parser "Tabs are legal in keys"`, "task note parser - < findings.md"],
  input: {
    name: taskName,
    text: { type: "prose", positional: true, required: true, limit: "note", help: "the note" },
    author: {
      type: "string",
      limit: "title",
      placeholder: "name",
      help: "who wrote it, if not the actor",
    },
    workstream,
  },

  run: (context, input) =>
    editTask(context, input, "task.note", (plan, task) => {
      const note = plan.note(task, { content: input.text, author: input.author });
      plan.summary = `note ${task.name}: ${oneLine(input.text, 60)}`;
      return { name: task.name, workstream: plan.workstream, note: noteView(note) };
    }),

  text: ({ name }) => `Noted on ${name}.`,
});
