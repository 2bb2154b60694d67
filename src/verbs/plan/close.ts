import { closeTask } from "../../flows/task/close.ts";
import { step } from "../../model/command.ts";
import { reviewedTask } from "../../model/lifecycle.ts";
import { OUTCOMES } from "../../model/task.ts";
import { plural, someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { evidence, taskName, workstream } from "../fields.ts";
import { mayLand } from "../views/landing.ts";
import { nextLine } from "../views/layout.ts";
import { phaseText, taskView } from "../views/task.ts";

export default defineVerb({
  summary: "Close a task, recording the commits in its owner's workspace",
  details:
    "Done is not landed: `land` ships the commits. Exit 4 if the workspace is dirty. A second close changes nothing. A review closed as rejected sends its task back, and opens again.",
  examples: [
    `task close parser --evidence "npm test passes"`,
    `task close cache --as wontfix --why "Parsing is fast enough"`,
    "task close parser --commits main..topic",
  ],
  input: {
    name: taskName,
    as: {
      type: "string",
      choices: OUTCOMES,
      placeholder: "substate",
      help: "how it ended; done unless given",
    },
    why: { type: "prose", limit: "note", help: "the reason, needed unless it is done" },
    evidence,
    ifReady: { type: "flag", help: "do nothing while a blocker is open" },
    commits: {
      type: "string",
      placeholder: "range",
      help: "record these commits instead of the workspace's",
    },
    force: {
      type: "flag",
      help: "close it although it is owned in another clone, or its commits look wrong",
    },
    workstream,
  },

  async run(context, input) {
    const closed = await closeTask(context, { ...input, outcome: input.as });
    return {
      task: taskView(closed.source, closed.task),
      unblocked: closed.unblocked.map(({ name }) => name),
      mayLand: [closed.task, reviewedTask(closed.source, closed.task)].some(
        (task) => task && mayLand(closed.source.state, task),
      ),
      changed: closed.changed,
      published: closed.published,
      sentBack: closed.sentBack?.name ?? null,
      waitingOn: (closed.waitingOn ?? []).map(({ name }) => name),
    };
  },

  text({ task, unblocked, changed, sentBack, waitingOn, mayLand }) {
    if (waitingOn.length > 0) return `${task.name} stays open: it waits on ${someOf(waitingOn)}.`;
    if (!changed) return `${task.name} is already ${phaseText(task)}.`;
    if (task.status === "OPEN")
      return `${sentBack ? `Sent ${sentBack} back. ` : ""}${task.name} is open again.`;
    const commits = task.substate === "done" ? task.commits.length : undefined;
    return [
      `Closed ${task.name} as ${task.substate}${commits === undefined ? "" : `, with ${plural(commits, "commit")}`}.`,
      unblocked.length > 0 && `Now ready: ${someOf(unblocked)}.`,
      mayLand && nextLine(step("ship it", "land", "-w", task.workstream)),
    ];
  },
});
