import { restore } from "../../flows/history/restore.ts";
import { step } from "../../model/command.ts";
import { plural } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { nextLine } from "../views/layout.ts";

export default defineVerb({
  summary: "Merge a backup into this clone",
  details:
    "It adds the ops that this clone lacks and never rewinds; to take a command back, use undo. Where the two disagree, this clone's value stands and the backup's becomes a conflict record.",
  examples: ["db restore plan.bundle"],
  input: {
    file: { type: "string", positional: true, required: true, names: "file", help: "the backup" },
  },

  run: (context, { file }) => restore(context, file),

  text({ workstreams, pinned, repaired, lost }) {
    const changed = workstreams.filter(({ ops }) => ops > 0);
    return [
      repaired > 0 && `Repaired ${plural(repaired, "corrupt object")}.`,
      changed.length + repaired === 0 && "This clone already has every op in the backup.",
      changed.map(({ name, ops, conflicts }) => [
        `Restored ${plural(ops, "op")} of ${name}${conflicts ? `, with ${plural(conflicts, "conflict")}` : ""}.`,
        conflicts > 0 && nextLine(step("see them", "conflicts", "-w", name)),
      ]),
      pinned > 0 && `Restored ${plural(pinned, "ref")} of finished or rescued work.`,
      lost.length > 0 && [
        `The backup has no copy of ${plural(lost.length, "corrupt object")}.`,
        nextLine(step("see whether the plan is affected", "doctor", "--deep")),
      ],
    ];
  },
});
