import { diedError, unreachableError } from "../../crew/errors.ts";
import { quickStatus } from "../../crew/status.ts";
import { capture } from "../../crew/tmux.ts";
import { requireAgent } from "../../flows/crew/agents.ts";
import { locate } from "../../flows/scope.ts";
import { defineVerb } from "../define.ts";
import { agentName, atMost, limit, workstream } from "../fields.ts";
import { toAgent } from "../hosts/routes.ts";

export default defineVerb({
  summary: "Print the last lines of an agent's pane",
  examples: ["agent read worker-1 -n 100"],
  input: { name: agentName, lines: limit(40), workstream },

  elsewhere: toAgent("agent read"),

  async run(context, input) {
    const located = await locate(context, "agent", input);
    const agent = requireAgent(context, located);
    const lines = atMost(input.lines);
    const screen = agent.pane ? await capture(context.env, agent.pane, lines) : undefined;
    if (screen === undefined) {
      throw quickStatus(agent).dead
        ? diedError(agent, "Its pane is gone.")
        : unreachableError(agent);
    }
    const text = screen
      .replace(/\n{3,}/g, "\n\n")
      .split("\n")
      .slice(-lines)
      .join("\n");
    return { ...located, text };
  },

  text: ({ text }) => text,
});
