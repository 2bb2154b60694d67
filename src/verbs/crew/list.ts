import { crewStatus } from "../../flows/crew/agents.ts";
import { namedWorkstream } from "../../flows/scope.ts";
import { someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { hostedViews } from "../hosts/routes.ts";
import { agentViews } from "../views/agent.ts";
import { agentRows } from "../views/agent-rows.ts";
import { list } from "../views/layout.ts";

export default defineVerb({
  summary: "List this clone's agents, with the state of each",
  details: "It reopens the tasks of any agent that has died.",
  examples: ["agent list"],
  input: { all: { type: "flag", help: "in every workstream, even if one is named" }, workstream },

  async run(context, input) {
    const only = input.all ? undefined : namedWorkstream(context, input.workstream);
    const statuses = await crewStatus(context, only);
    if (statuses.some(({ dead }) => dead)) {
      const { reap } = await import("../../flows/crew/reap.ts");
      for (const { agent, reopened } of await reap(context, only)) {
        const tasks = someOf(reopened.map(({ task }) => task.name));
        context.feedback.warn(`${agent.name} has died. Reopened ${tasks}.`);
      }
    }
    const hosted = await hostedViews(context, "agent list", only);
    return list([...(await agentViews(context, statuses)), ...hosted]);
  },

  text: ({ items }) => (items.length === 0 ? "No agents." : agentRows(items, { full: true })),
});
