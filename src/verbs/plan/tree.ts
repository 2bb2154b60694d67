import { readTask, readWorkstream } from "../../flows/scope.ts";
import { allTasks, blockersOf, dependentsOf } from "../../model/queries.ts";
import { statusOf, type Task } from "../../model/task.ts";
import { oneLine } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { atMost, limit, taskName, workstream } from "../fields.ts";
import { cutNotice, list } from "../views/layout.ts";

const MAX_INDENT = 20;

export default defineVerb({
  summary: "Show what a task waits on, as a tree",
  details:
    "Items come in the tree's order, each with its depth. A task that is met again is marked, and not expanded.",
  examples: ["task tree cache", "task tree parser --down"],
  input: {
    name: {
      ...taskName,
      required: false,
      help: "the root; every task that blocks nothing, unless given",
    },
    down: { type: "flag", help: "show what waits on it instead" },
    limit: limit(100),
    workstream,
  },

  async run(context, { name, down, limit, workstream }) {
    const named = name === undefined ? undefined : await readTask(context, { name, workstream });
    const { state } = named?.version ?? (await readWorkstream(context, workstream));
    const [below, above] = down ? [dependentsOf, blockersOf] : [blockersOf, dependentsOf];
    const roots = named
      ? [named.task]
      : allTasks(state).filter((task) => above(state, task).length === 0);

    const rows: { task: Task; depth: number; repeat: boolean }[] = [];
    const seen = new Set<string>();
    const stack = roots.reverse().map((task) => ({ task, depth: 0 }));
    for (let top = stack.pop(); top; top = stack.pop()) {
      const repeat = seen.has(top.task.id);
      seen.add(top.task.id);
      rows.push({ ...top, repeat });
      if (repeat) continue;
      for (const task of below(state, top.task).reverse())
        stack.push({ task, depth: top.depth + 1 });
    }
    const items = rows.slice(0, atMost(limit)).map(({ task, depth, repeat }) => ({
      name: task.name,
      title: task.title,
      status: statusOf(task),
      substate: task.progress.substate,
      depth,
      repeat,
    }));
    return list(items, rows.length);
  },

  text: (tree) => [
    tree.items.map(({ name, title, substate, depth, repeat }) => {
      const rest = repeat ? "(above)" : `[${substate}] ${oneLine(title, 72)}`;
      return `${"  ".repeat(Math.min(depth, MAX_INDENT))}${name} ${rest}`;
    }),
    tree.total === 0 ? "No tasks." : cutNotice(tree),
  ],
});
