import { backUp } from "../../flows/history/backup.ts";
import { formatBytes } from "../../model/size.ts";
import { plural } from "../../model/text.ts";
import { defineVerb } from "../define.ts";

export default defineVerb({
  summary: "Save every workstream, the gate records and unlanded work as a git bundle",
  details:
    "The file needs nothing else, so any unlanded or rescued work brings the code's history with it.",
  examples: ["db backup plan.bundle"],
  input: {
    file: {
      type: "string",
      positional: true,
      required: true,
      names: "file",
      help: "the file to write",
    },
    force: { type: "flag", help: "replace the file if it exists" },
  },

  run: (context, { file, force }) => backUp(context, file, force),

  text: ({ path, bytes, workstreams }) =>
    `Saved ${plural(workstreams.length, "workstream")} to ${path} (${formatBytes(bytes)}).`,
});
