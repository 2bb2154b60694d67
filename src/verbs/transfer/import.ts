import { importTasks } from "../../flows/task/import.ts";
import { oneLine, plural, someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";

export default defineVerb({
  summary: "Add the tasks of a JSON or beads file, in one write",
  details:
    "It takes JSON Lines or a JSON array of tasks as `task export` prints them; only name or title is needed. A task that is already here is never changed, so importing twice is safe. After a bad record, nothing is written.",
  examples: ["task import plan.jsonl", "task import .beads/issues.jsonl --from beads --dry-run"],
  input: {
    file: {
      type: "string",
      positional: true,
      required: true,
      names: "file",
      help: "the file, or - for stdin",
    },
    from: { type: "string", choices: ["beads"], help: "the tool that wrote it, if another did" },
    dryRun: { type: "flag", help: "check the file and report, but write nothing" },
    workstream,
  },

  run: async (context, input) => ({ ...(await importTasks(context, input)), dryRun: input.dryRun }),

  text({ workstream, added, unchanged, skipped, unlanded, renamed, adapted, leftOut, dryRun }) {
    const what = `${plural(added.tasks, "task")}, ${plural(added.edges, "edge")} and ${plural(added.notes, "note")}`;
    const differing = skipped.map(({ name, fields }) => `${name} (${fields.join(", ")})`);
    const newNames = renamed.map(({ from, to }) => `${oneLine(from, 64)} to ${to}`);
    return [
      added.tasks === 0
        ? `Nothing to import into ${workstream}.`
        : `${dryRun ? "Would import" : "Imported"} ${what} into ${workstream}.`,
      unchanged > 0 && `Already here: ${plural(unchanged, "task")}.`,
      listLine("Skipped, as they are here with other values", differing, 8),
      unlanded > 0 &&
        `Done but not landed: ${plural(unlanded, "task")}. \`land\` never takes imported commits.`,
      listLine("Renamed", newNames, 8),
      listLine("Adapted", counts(adapted), 30),
      listLine("Left out", counts(leftOut), 30),
    ];
  },
});

const counts = (tally: Record<string, number>) =>
  Object.entries(tally).map(([kind, count]) => `${kind} (${count})`);

const listLine = (label: string, items: string[], limit: number) =>
  items.length > 0 && `${label}: ${someOf(items, limit)}.`;
