import { readWorkstream } from "../../flows/scope.ts";
import { step } from "../../model/command.ts";
import { bestTasks } from "../../store/index/best-tasks.ts";
import { defineVerb } from "../define.ts";
import { atMost, limit, workstream } from "../fields.ts";
import { cutNotice, nextLine } from "../views/layout.ts";
import { nameOf, taskList, taskRows } from "../views/task.ts";

export default defineVerb({
  summary: "Show the best ready tasks",
  details:
    "Ready means OPEN/todo with every blocker closed. The order is impact over effort, then how much work a task unblocks, then age.",
  examples: ["task next", "task next -n 5"],
  input: { limit: limit(1), workstream },

  async run(context, { limit, workstream }) {
    const version = await readWorkstream(context, workstream);
    return taskList(version, await bestTasks(context.store, version, atMost(limit)));
  },

  text(tasks) {
    const [best] = tasks.items;
    if (!best) return "No task is ready.";
    return [
      taskRows(tasks.items, { phase: false }),
      cutNotice(tasks),
      nextLine(step("take it", "task claim", nameOf(best))),
    ];
  },
});
