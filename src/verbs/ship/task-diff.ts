import { readTask } from "../../flows/scope.ts";
import { rangeToReview } from "../../flows/task/reviews.ts";
import { git } from "../../git/run.ts";
import { shortId } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { taskName, workstream } from "../fields.ts";

export default defineVerb({
  summary: "Show a task's work; for a review, what it has not judged yet",
  examples: ["task diff parser --stat", "task diff parser-review"],
  input: {
    name: taskName,
    all: { type: "flag", help: "for a second review: all of the work, not only what changed" },
    stat: { type: "flag", help: "only the files and their counts" },
    workstream,
  },

  async run(context, input) {
    const { version, task } = await readTask(context, input);
    const range = await rangeToReview(context, { source: version, task }, input);
    const form = input.stat ? "--stat" : "--patch";
    return {
      ...range,
      diff: await git(context.repo, ["diff-tree", "-r", "-M", form, range.from, range.to]),
    };
  },

  text: ({ task, since, diff }) => [
    since && `What changed in ${task} since ${shortId(since)} was judged:`,
    diff || "No changes.",
  ],
});
