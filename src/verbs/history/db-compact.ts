import { compact } from "../../flows/history/compact.ts";
import { step } from "../../model/command.ts";
import { formatBytes } from "../../model/size.ts";
import { plural } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { yes } from "../fields.ts";
import { nextLine } from "../views/layout.ts";

export default defineVerb({
  summary: "Pack the history, and drop what nothing needs",
  details:
    "No op goes, and nothing that a verb shows changes. Your own unreachable objects and reflogs are kept.",
  examples: ["db compact", "db compact --yes"],
  input: { yes },

  run: (context, { yes }) => compact(context, yes),

  text: ({ ops, bytes, bytesAfter, looseObjects, spareRefs, leftoverFiles, compacted, backup }) => [
    bytesAfter === null
      ? `Would pack ${plural(ops, "op")}, now ${formatBytes(bytes)}. The repository has ${plural(looseObjects, "loose object")}.`
      : `Packed ${plural(ops, "op")} from ${formatBytes(bytes)} to ${formatBytes(bytesAfter)}.`,
    spareRefs + leftoverFiles > 0 &&
      `${compacted ? "Dropped" : "Would drop"} ${plural(spareRefs, "ref")} of landed work and ${plural(leftoverFiles, "leftover file")}.`,
    backup && `Backup: ${backup}`,
    !compacted && nextLine(step("do it", "db compact", "--yes")),
  ],
});
