import { forget } from "../../flows/history/forget.ts";
import { step } from "../../model/command.ts";
import { checkName } from "../../model/names.ts";
import { formatBytes } from "../../model/size.ts";
import { plural } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { yes } from "../fields.ts";
import { nextLine } from "../views/layout.ts";

export default defineVerb({
  summary: "Drop the history of torn-down workstreams from this clone",
  details:
    "Their teardown can no longer be undone, except by restoring the backup that this takes first. A sync does not bring them back.",
  examples: ["db forget auth", "db forget auth billing --yes"],
  input: {
    workstreams: {
      type: "list",
      positional: true,
      required: true,
      names: "workstream",
      help: "the torn-down workstreams",
    },
    yes,
  },

  run(context, { workstreams, yes }) {
    const names = workstreams.map((name) => checkName("workstream", name));
    return forget(context, names, yes);
  },

  text({ workstreams, shared, forgotten, freedBytes, backup }, input) {
    if (workstreams.length === 0) return "Forgotten already.";
    return [
      workstreams.map(
        ({ name, ops, bytes }) =>
          `${forgotten ? "Forgot" : "Would forget"} ${name}: ${plural(ops, "op")}, ${formatBytes(bytes)}.`,
      ),
      shared && "The remote keeps its copy, and this clone keeps those objects while it does.",
      backup && `The object store shrank by ${formatBytes(freedBytes ?? 0)}. Backup: ${backup}`,
      !forgotten && nextLine(step("do it", "db forget", ...input.workstreams, "--yes")),
    ];
  },
});
