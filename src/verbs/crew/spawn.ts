import { spawnAgent } from "../../flows/crew/spawn.ts";
import { locate } from "../../flows/scope.ts";
import { defineVerb } from "../define.ts";
import { agentName, workstream } from "../fields.ts";
import { host, toHost } from "../hosts/routes.ts";
import { agentView } from "../views/agent.ts";
import { cliFields } from "./cli-fields.ts";

export default defineVerb({
  summary: "Start an agent in a tmux pane",
  details:
    "It starts in its workspace if it has one, and otherwise here. Exit 7 if it meets a dialog: answer that in its pane, and the agent is ready.",
  examples: ["agent spawn worker-1 --cli claude --workspace"],
  input: {
    name: agentName,
    ...cliFields,
    workspace: { type: "flag", help: "make it a workspace if it has none" },
    host,
    workstream,
  },

  elsewhere: toHost("spawn"),

  async run(context, input) {
    const located = await locate(context, "agent", input);
    return { agent: await agentView(context, await spawnAgent(context, { ...input, ...located })) };
  },

  text: ({ agent }) =>
    `Spawned ${agent.name} (${agent.cli}) in ${agent.host ? `${agent.host}:` : ""}${agent.cwd}`,
});
