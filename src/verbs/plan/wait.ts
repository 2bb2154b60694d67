import { waitForTasks } from "../../flows/task/wait.ts";
import type { Assignment } from "../../flows/workspace/task-base.ts";
import { step } from "../../model/command.ts";
import { EXIT } from "../../model/errors.ts";
import { someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { nextLine } from "../views/layout.ts";
import { taskRows, taskView } from "../views/task.ts";

export default defineVerb({
  summary: "Wait until tasks close",
  details:
    "It wakes on the write itself. A task that is already closed fires at once. Exit 5 on a timeout; 6 if an owner died, with its task reopened; 7 if an owner has stalled.",
  examples: ["task wait parser cache --first --timeout 10m"],
  input: {
    names: {
      type: "list",
      positional: true,
      names: "task",
      help: "tasks, from any workstreams; all in progress unless given",
    },
    first: { type: "flag", help: "stop when one of them has closed" },
    timeout: { type: "duration", default: 600, help: "how long to wait; 0 is for ever" },
    stuckAfter: {
      type: "duration",
      default: 120,
      help: "how long an owner may wait for input before that is a stall; 0 is for ever",
    },
    onStall: {
      type: "string",
      choices: ["exit", "warn"],
      default: "exit",
      help: "what a stall does",
    },
    workstream,
  },

  async run(context, input) {
    const waited = await waitForTasks(context, {
      ...input,
      timeoutMs: input.timeout * 1000,
      stuckAfterMs: input.stuckAfter * 1000,
    });
    const view = ({ source, task }: Assignment) => taskView(source, task);
    return {
      firing: waited.firing && view(waited.firing),
      closed: waited.closed.map(view),
      pending: waited.pending.map(view),
      timedOut: waited.timedOut,
    };
  },

  text({ closed, pending, timedOut }) {
    const landable = closed.find(
      (task) => task.substate === "done" && task.commits.length > 0 && !task.landed,
    );
    return [
      closed.length + pending.length === 0 ? "No task is in progress." : taskRows(closed),
      pending.length > 0 &&
        `${timedOut ? "Timed out waiting for" : "Still open:"} ${someOf(pending.map(({ name }) => name))}.`,
      landable && nextLine(step("ship it", "land", "-w", landable.workstream)),
    ];
  },

  exitCode: ({ timedOut }) => (timedOut ? EXIT.timeout : EXIT.ok),
});
