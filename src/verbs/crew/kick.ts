import { kickAgent } from "../../flows/crew/stop.ts";
import { locate } from "../../flows/scope.ts";
import { oneLine } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { agentName, workstream } from "../fields.ts";
import { toAgent } from "../hosts/routes.ts";

export default defineVerb({
  summary: "Signal the commands that an agent is stuck in",
  details: "They are the processes that it started in its present run. The agent itself is spared.",
  examples: ["agent kick worker-1", "agent kick worker-1 --signal SIGKILL"],
  input: {
    name: agentName,
    signal: {
      type: "string",
      choices: ["SIGINT", "SIGTERM", "SIGKILL"],
      default: "SIGINT",
      help: "the signal",
    },
    workstream,
  },

  elsewhere: toAgent("agent kick"),

  async run(context, input) {
    const located = await locate(context, "agent", input);
    const hit = await kickAgent(context, located, input.signal);
    return { ...located, signalled: hit.map(({ pid, command }) => ({ pid, command })) };
  },

  text: ({ name, signalled }, { signal }) =>
    signalled.length === 0
      ? `${name} runs no command.`
      : signalled.map(({ pid, command }) => `${signal} to ${pid}: ${oneLine(command, 60)}`),
});
