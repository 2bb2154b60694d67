import { existsSync } from "node:fs";
import { localPath } from "../../git/repository.ts";
import { step } from "../../model/command.ts";
import { checkName } from "../../model/names.ts";
import { defineVerb } from "../define.ts";
import { nextLine } from "../views/layout.ts";

export default defineVerb({
  summary: "Make a workstream: one plan, with its own crew",
  details: "The workstream `scratch` exists without this. Repeating it changes nothing.",
  examples: ["workstream init auth"],
  input: { name: { type: "string", positional: true, required: true, help: "its name" } },

  async run(context, { name }) {
    if (existsSync(localPath(context.repo, "forgotten", checkName("workstream", name)))) {
      await (await import("../../flows/history/forget.ts")).recallIfShared(context, name);
    }
    return context.write(name, {
      intent: "workstream.init",
      anyLife: true,
      apply(plan) {
        plan.summary = `init workstream ${name}`;
        return { workstream: name, created: plan.begin() };
      },
    });
  },

  text: ({ workstream, created }) =>
    created
      ? [`Made workstream ${workstream}.`, nextLine(step("see how to add a task", "help task add"))]
      : `Workstream ${workstream} already exists.`,
});
