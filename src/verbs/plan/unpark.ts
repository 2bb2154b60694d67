import { defineVerb } from "../define.ts";
import { evidence, taskName, workstream } from "../fields.ts";
import { evidenceNote, movedText, moveTask } from "./move-verb.ts";

export default defineVerb({
  summary: "Bring a parked task back",
  examples: ["task unpark cache"],
  input: { name: taskName, evidence, workstream },
  run: (context, input) =>
    moveTask(context, input, {
      action: "unpark",
      from: ["parked"],
      to: "todo",
      note: evidenceNote(input.evidence),
    }),
  text: movedText,
});
