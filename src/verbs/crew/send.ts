import { sendToAgent } from "../../flows/crew/send.ts";
import { locate } from "../../flows/scope.ts";
import { step } from "../../model/command.ts";
import { fullName } from "../../model/lookup.ts";
import { defineVerb } from "../define.ts";
import { agentName, workstream } from "../fields.ts";
import { toAgent } from "../hosts/routes.ts";
import { nextLine } from "../views/layout.ts";

export default defineVerb({
  summary: "Send an agent a prompt",
  details:
    "A busy agent acts on it when its run ends. Nothing is typed into a dialog (exit 7) or a dead pane (exit 6). The text /new or /clear only starts a fresh context.",
  examples: [
    `agent send worker-1 "Keep the old flag too" --steer`,
    "agent send worker-1 --fresh - < brief.md",
  ],
  input: {
    name: agentName,
    text: { type: "prose", positional: true, required: true, limit: "prompt", help: "the prompt" },
    fresh: { type: "flag", help: "start a new context first" },
    force: { type: "flag", help: "with --fresh, end a busy agent's run" },
    steer: { type: "flag", help: "act after the current tool call" },
    interrupt: { type: "flag", help: "end the current run, and act now" },
    workstream,
  },

  elsewhere: toAgent("agent send"),

  async run(context, input) {
    const located = await locate(context, "agent", input);
    return { ...located, ...(await sendToAgent(context, { ...input, ...located })) };
  },

  text: (sent) => [
    `${sent.queued ? "Queued for" : "Sent to"} ${sent.name}.`,
    (sent.delivered || sent.queued) &&
      nextLine(step("get its answer", "agent wait", fullName(sent, sent))),
  ],
});
