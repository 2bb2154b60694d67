import { findAgent } from "../../crew/records.ts";
import { quickStatus } from "../../crew/status.ts";
import { assignmentsOf } from "../../flows/crew/agents.ts";
import { dispatchedBy, nudgeFor } from "../../flows/crew/nudge.ts";
import { chooseWorkstream } from "../../flows/scope.ts";
import type { Assignment } from "../../flows/workspace/task-base.ts";
import { SCRATCH, slug } from "../../model/names.ts";
import { oneLine } from "../../model/text.ts";
import { findWorkspace } from "../../workspace/records.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { agentView } from "../views/agent.ts";
import { indent } from "../views/layout.ts";
import { taskRows, taskView } from "../views/task.ts";

export default defineVerb({
  summary: "Say who you are, and what you own",
  examples: ["me"],
  input: { workstream },

  async run(context, input) {
    const name = await context.actor();
    const chosen = await chooseWorkstream(context, input.workstream).catch((error) => {
      if (error.code !== "which_workstream") throw error;
      return null;
    });
    const me = { workstream: chosen ?? SCRATCH, name: slug(name, "agent") };
    const agent = findAgent(context.repo, me.workstream, me.name);
    const views = (tasks: Assignment[]) => tasks.map(({ source, task }) => taskView(source, task));
    const homes = chosen ? [chosen] : [...(await context.store.tips()).keys()];
    const owned = [];
    for (const workstream of homes)
      owned.push(...(await assignmentsOf(context, { ...me, workstream })));
    return {
      name,
      workstream: chosen,
      agent: agent ? await agentView(context, quickStatus(agent)) : null,
      workspace: findWorkspace(context.repo, me.workstream, me.name)?.path ?? null,
      tasks: views(owned),
      dispatched: views(await dispatchedBy(context)),
      nudge: await nudgeFor(context),
    };
  },

  text: ({ name, workstream, workspace, tasks, dispatched }) => [
    `${oneLine(name)}${workstream ? ` in ${workstream}` : ""}`,
    workspace && `Workspace: ${workspace}`,
    tasks.length === 0 ? "Owns no task." : ["Owns", indent(taskRows(tasks, { phase: false }))],
    dispatched.length > 0 && ["Dispatched", indent(taskRows(dispatched, { phase: false }))],
  ],
});
