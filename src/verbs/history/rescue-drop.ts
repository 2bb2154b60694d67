import { dropRescues, requireRescue } from "../../flows/history/rescued.ts";
import { step } from "../../model/command.ts";
import { defineVerb } from "../define.ts";
import { yes } from "../fields.ts";
import { indent, list, nextLine } from "../views/layout.ts";
import { rescueRows, rescueView } from "../views/rescue.ts";

export default defineVerb({
  summary: "Let go of rescued work",
  details: "Unless a branch holds it too, git prunes it in time.",
  examples: ["rescue drop auth/worker-1/3fa85f6457c1 --yes"],
  input: {
    names: { type: "list", positional: true, required: true, help: "their names in the list" },
    yes,
  },

  async run(context, { names, yes }) {
    const found = await Promise.all(names.map((name) => requireRescue(context, name)));
    const rescues = [...new Map(found.map((rescue) => [rescue.ref, rescue])).values()];
    if (yes) await dropRescues(context, rescues);
    return { ...list(rescues.map(rescueView)), dropped: yes };
  },

  text: ({ items, dropped }) => [
    dropped ? "Dropped:" : "Would drop:",
    indent(rescueRows(items)),
    !dropped && nextLine(step("drop it", "rescue drop", ...items.map(({ name }) => name), "--yes")),
  ],
});
