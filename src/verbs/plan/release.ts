import { releaseTask } from "../../flows/task/release.ts";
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
    const { source, task, changed } = await releaseTask(context, input);
    return { task: taskView(source, task), changed };
  },

  text: movedText,
});
