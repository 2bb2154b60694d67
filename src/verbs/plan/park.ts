import { defineVerb } from "../define.ts";
import { taskName, workstream } from "../fields.ts";
import { movedText, moveTask } from "./move-verb.ts";

export default defineVerb({
  summary: "Set aside an open task, or one that you own",
  details: "A parked task is never ready, and still blocks the tasks that wait on it.",
  examples: [`task park cache --why "Waiting for the vendor"`],
  input: {
    name: taskName,
    why: { type: "prose", required: true, limit: "note", help: "the reason; kept as a note" },
    workstream,
  },
  run: (context, input) =>
    moveTask(context, input, {
      action: "park",
      from: ["todo", "triage"],
      to: "parked",
      note: { kind: "parked", content: input.why },
    }),
  text: movedText,
});
