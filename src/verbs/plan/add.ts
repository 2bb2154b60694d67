import { chooseWorkstream, locate, sibling } from "../../flows/scope.ts";
import { editPlan } from "../../flows/task/edit-plan.ts";
import { isReady } from "../../model/queries.ts";
import { someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { taskView } from "../views/task.ts";
import { taskFields } from "./task-fields.ts";

export default defineVerb({
  summary: "Add a task",
  examples: [
    `task add parser -t "Parse the config" -i 80 -e 0.5 --files "src/parser/**"`,
    `task add -t "Cache parsed configs" -b parser`,
    `task add -t "Empty input crashes it" --triage --blocks parser-review`,
  ],
  input: {
    name: { type: "string", positional: true, help: "its name; a slug of the title unless given" },
    ...taskFields,
    title: { ...taskFields.title, required: true },
    blockedBy: {
      type: "list",
      short: "b",
      placeholder: "tasks",
      names: "task",
      help: "tasks that must close first",
    },
    blocks: {
      type: "list",
      placeholder: "tasks",
      names: "task",
      help: "tasks that wait for it, such as the review that found it",
    },
    note: { type: "prose", limit: "note", help: "its first note" },
    triage: { type: "flag", help: "a proposal: not ready until it is accepted" },
    reviews: {
      type: "string",
      placeholder: "task",
      names: "task",
      help: "make it a review of that task",
    },
    umbrella: { type: "flag", help: "it only gathers its blockers, and is given to no worker" },
    workstream,
  },

  async run(context, input) {
    const { title, impact, effortDays, files, labels, umbrella, note } = input;
    const { workstream, name } =
      input.name === undefined
        ? { workstream: await chooseWorkstream(context, input.workstream), name: undefined }
        : await locate(context, "task", { ...input, name: input.name });
    return editPlan(context, workstream, {
      intent: "task.add",
      apply(plan) {
        const reviews = input.reviews === undefined ? null : sibling(plan, input.reviews).id;
        const blockers = (input.blockedBy ?? []).map((blocker) => sibling(plan, blocker).id);
        const task = plan.add({
          ...{ name, title, impact, effortDays, files, labels, umbrella, reviews },
          blockedBy: reviews ? [...blockers, reviews] : blockers,
          progress: { substate: input.triage ? "triage" : "todo" },
          notes: note === undefined ? [] : [{ content: note }],
        });
        for (const waiting of input.blocks ?? []) plan.block(sibling(plan, waiting), task);
        plan.summary = `add ${task.name}: ${title}`;
        return { task: taskView(plan, task), ready: isReady(plan.state, task) };
      },
    });
  },

  text({ task, ready }) {
    const waiting =
      task.substate === "triage" ? "in triage" : `blocked by ${someOf(task.blockedBy)}`;
    return `Added ${task.name} (${ready ? "ready" : waiting}).`;
  },
});
