import { defineVerb } from "../define.ts";
import { evidence, taskName, workstream } from "../fields.ts";
import { evidenceNote, movedText, moveTask } from "./move-verb.ts";

export default defineVerb({
  summary: "Accept a task that is in triage",
  examples: ["task accept cache"],
  input: { name: taskName, evidence, workstream },
  run: (context, input) =>
    moveTask(context, input, {
      action: "accept",
      from: ["triage"],
      to: "todo",
      note: evidenceNote(input.evidence),
    }),
  text: movedText,
});
