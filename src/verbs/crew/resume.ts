import { resumeAgent } from "../../flows/crew/resume.ts";
import { locate } from "../../flows/scope.ts";
import { someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { agentName, workstream } from "../fields.ts";
import { toAgent } from "../hosts/routes.ts";
import { agentView } from "../views/agent.ts";

export default defineVerb({
  summary: "Start a dead agent again, where it left off",
  details:
    "It gets back its workspace, and any reopened task that nobody has touched since. pi, Claude Code and Codex continue their conversation; any other command is sent its brief.",
  examples: ["agent resume worker-1"],
  input: { name: agentName, workstream },

  elsewhere: toAgent("agent resume"),

  async run(context, input) {
    const { status, ...rest } = await resumeAgent(context, await locate(context, "agent", input));
    return { agent: await agentView(context, status), ...rest };
  },

  text: ({ agent, restarted, told }) => [
    restarted ? `Resumed ${agent.name} in ${agent.cwd}` : `${agent.name} is running.`,
    agent.tasks.length > 0 && `It owns ${someOf(agent.tasks)}.`,
    told && (told === "brief" ? "Sent its brief again." : "Told it to carry on."),
  ],
});
