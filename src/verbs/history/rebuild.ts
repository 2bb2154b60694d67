import { rebuild } from "../../flows/history/rebuild.ts";
import { checkName } from "../../model/names.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";

export default defineVerb({
  summary: "Make the stored state and the index again from the log",
  details: "It takes a backup first, and at most adds one op to each log, so it needs no --yes.",
  examples: ["rebuild", "rebuild -w auth"],
  input: {
    workstream: { ...workstream, help: "only this workstream" },
    yes: { type: "flag", short: "y", help: "accepted, as on the db verbs" },
  },

  run: (context, { workstream }) =>
    rebuild(context, workstream === undefined ? undefined : checkName("workstream", workstream)),

  text: ({ workstreams, backup }) => [
    workstreams.length === 0 && "No workstreams.",
    workstreams.map(({ name, mended }) =>
      mended ? `Mended the ${mended} of ${name}.` : `${name} agrees with its log.`,
    ),
    backup && `Backup: ${backup}`,
  ],
});
