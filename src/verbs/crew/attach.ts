import { isatty } from "node:tty";
import { unreachableError } from "../../crew/errors.ts";
import { attachCommand } from "../../crew/tmux.ts";
import { requireAgent } from "../../flows/crew/agents.ts";
import { locate } from "../../flows/scope.ts";
import { childProcess } from "../../git/run.ts";
import { shellStep } from "../../model/command.ts";
import { defineVerb } from "../define.ts";
import { agentName, workstream } from "../fields.ts";
import { toAgent } from "../hosts/routes.ts";

export default defineVerb({
  summary: "Show an agent's pane in this terminal",
  details: "Ctrl-b d leaves it running. With no terminal, it prints the tmux command.",
  examples: ["agent attach worker-1"],
  input: { name: agentName, workstream },

  elsewhere: toAgent("agent attach"),

  async run(context, input) {
    const agent = requireAgent(context, await locate(context, "agent", input));
    if (!agent.pane) throw unreachableError(agent);
    const [program = "", ...args] = attachCommand(context.env, agent.pane);
    const attached = !!context.feedback.hasStdin && isatty(0) && isatty(1);
    const options = { env: context.env, stdio: "inherit" } as const;
    if (attached && childProcess().spawnSync(program, args, options).status !== 0) {
      throw unreachableError(agent);
    }
    return { attached, command: shellStep("", program, ...args).command };
  },

  text: ({ attached, command }) => !attached && `In a terminal, run: ${command}`,
});
