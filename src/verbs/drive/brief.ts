import { briefFor } from "../../flows/drive/brief.ts";
import { readTask } from "../../flows/scope.ts";
import { defineVerb } from "../define.ts";
import { taskName, workstream } from "../fields.ts";

export default defineVerb({
  summary: "Print the prompt that dispatch would send for a task",
  details: "A repository adds its own text with mu.brief.text or mu.brief.file.",
  examples: ["task brief parser"],
  input: { name: taskName, workstream },

  async run(context, input) {
    const { version, task } = await readTask(context, input);
    const brief = await briefFor(context, { source: version, task });
    return { task: task.name, workstream: version.workstream, brief };
  },

  text: ({ brief }) => brief,
});
