import { abortAgent } from "../../flows/crew/stop.ts";
import { locate } from "../../flows/scope.ts";
import { defineVerb } from "../define.ts";
import { agentName, workstream } from "../fields.ts";
import { toAgent } from "../hosts/routes.ts";

export default defineVerb({
  summary: "End an agent's run, and keep its context",
  details: "Exit 5 if it does not stop. The next steps are `agent kick` and `agent close`.",
  examples: ["agent abort worker-1"],
  input: { name: agentName, workstream },

  elsewhere: toAgent("agent abort"),

  async run(context, input) {
    const located = await locate(context, "agent", input);
    return { ...located, aborted: await abortAgent(context, located) };
  },

  text: ({ name, aborted }) => (aborted ? `Aborted ${name}'s run.` : `${name} was not busy.`),
});
