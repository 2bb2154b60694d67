import { readWorkstream } from "../../flows/scope.ts";
import { allTasks } from "../../model/queries.ts";
import { printableJson } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { list } from "../views/layout.ts";
import { noteView, taskView } from "../views/task.ts";

export default defineVerb({
  summary: "Print every task with its notes as JSON Lines, for `task import`",
  examples: ["task export", "task export -w auth"],
  input: { workstream },

  async run(context, input) {
    const version = await readWorkstream(context, input.workstream);
    const { state } = version;
    return list(
      allTasks(state).map((task) =>
        Object.assign(taskView(version, task), { notes: state.notes(task.id).map(noteView) }),
      ),
    );
  },

  text: ({ items }) => items.map(printableJson),
});
