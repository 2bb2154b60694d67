import { listRescues } from "../../flows/history/rescued.ts";
import { checkName } from "../../model/names.ts";
import { defineVerb } from "../define.ts";
import { atMost, limit, workstream } from "../fields.ts";
import { cutNotice, list } from "../views/layout.ts";
import { rescueRows, rescueView } from "../views/rescue.ts";

export default defineVerb({
  summary: "List the work that was rescued from workspaces, newest first",
  examples: ["rescue list"],
  input: { limit: limit(20), workstream: { ...workstream, help: "only this workstream's" } },

  async run(context, { limit, workstream }) {
    const all = await listRescues(context, workstream && checkName("workstream", workstream));
    return list(all.slice(0, atMost(limit)).map(rescueView), all.length);
  },

  text: (result) =>
    result.total === 0 ? "No rescued work." : [rescueRows(result.items), cutNotice(result)],
});
