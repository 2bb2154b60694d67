import { syncAll } from "../../flows/share/sync.ts";
import { step } from "../../model/command.ts";
import { MuError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { indent, nextLine } from "../views/layout.ts";
import { conflictLine, conflictView } from "./conflict-view.ts";

const SHOWN = 10;

export default defineVerb({
  summary: "Share tasks, gate records and finished work with a git remote",
  details:
    "Name the remote once; it becomes mu.remote. What reached it first stands, and a change that cannot apply is kept as a conflict record, which is still exit 0. Exit 9 if the remote is out of reach or refuses. A workstream that cannot sync does not stop the others.",
  examples: ["sync origin", "sync", "sync origin --branches"],
  input: {
    remote: { type: "string", positional: true, help: "a remote's name, a URL or a path" },
    repair: { type: "flag", help: "fetch everything afresh and rebuild the index; always safe" },
    branches: { type: "flag", help: "keep tasks on branches, for a host that takes no other refs" },
  },

  async run(context, input) {
    const { problems, conflicts, ...counts } = await syncAll(context, input);
    const views = conflicts.map((conflict) => conflictView(conflict.workstream, conflict));
    const [first] = problems;
    if (!first) return { ...counts, conflicts: views };
    for (const view of views.slice(0, SHOWN)) context.feedback.warn(conflictLine(view));
    const causes = problems.slice(0, SHOWN).map(({ name, error }) => `${name}: ${error.message}`);
    const rest = `Anything else has synced: pulled ${counts.pulled}, pushed ${counts.pushed}.`;
    const { exitCode, code, nextSteps } = first.error;
    throw new MuError(exitCode, code, [...causes, rest].join("\n"), nextSteps);
  },

  text: ({ remote, pulled, pushed, conflicts }) => [
    pulled + pushed === 0
      ? `Up to date with ${remote}.`
      : `Synced with ${remote}: pulled ${plural(pulled, "op")}, pushed ${pushed}.`,
    conflicts.length > 0 && [
      `${plural(conflicts.length, "conflict")}${conflicts.length > SHOWN ? `, the first ${SHOWN}` : ""}:`,
      indent(conflicts.slice(0, SHOWN).map(conflictLine)),
      nextLine(step("once you have seen to them", "conflicts --ack")),
    ],
  ],
});
