import { readWorkstream } from "../../flows/scope.ts";
import { listTasks } from "../../model/queries.ts";
import { STATUS_OF, STATUSES, SUBSTATES } from "../../model/task.ts";
import { defineVerb } from "../define.ts";
import { atMost, limit, workstream } from "../fields.ts";
import { cutNotice } from "../views/layout.ts";
import { taskList, taskRows } from "../views/task.ts";

export default defineVerb({
  summary: "List tasks: in progress, then open, then closed",
  examples: ["task list --status OPEN", "task list --grep parser -n 0"],
  input: {
    status: { type: "list", choices: STATUSES, help: "only these statuses" },
    substate: { type: "list", choices: SUBSTATES, help: "only these substates" },
    owner: { type: "string", placeholder: "agent", names: "agent", help: "only this owner's" },
    label: { type: "string", help: "only those with this label" },
    grep: {
      type: "string",
      placeholder: "text",
      help: "only those whose name or title holds this, in any case",
    },
    limit: limit(50),
    workstream,
  },

  async run(context, { status, substate, limit, workstream, ...filter }) {
    const version = await readWorkstream(context, workstream);
    const substates = (substate ?? SUBSTATES).filter(
      (each) => !status || status.includes(STATUS_OF[each]),
    );
    return taskList(version, listTasks(version.state, { substates, ...filter }, atMost(limit)));
  },

  text: (tasks) => (tasks.total === 0 ? "No tasks." : [taskRows(tasks.items), cutNotice(tasks)]),
});
