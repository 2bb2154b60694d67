import { OUTCOMES } from "../../model/task.ts";
import { defineVerb } from "../define.ts";
import { evidence, taskName, workstream } from "../fields.ts";
import { evidenceNote, movedText, moveTask } from "./move-verb.ts";

export default defineVerb({
  summary: "Open a closed task again",
  details: "If its commits have not landed, its next claim starts from them.",
  examples: ["task open parser"],
  input: { name: taskName, evidence, workstream },
  run: (context, input) =>
    moveTask(context, input, {
      action: "open",
      from: [...OUTCOMES],
      to: "todo",
      note: evidenceNote(input.evidence),
    }),
  text: movedText,
});
