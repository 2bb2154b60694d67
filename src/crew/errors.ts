import { type Step, step } from "../model/command.ts";
import { conflictError, EXIT, MuError } from "../model/errors.ts";
import { fullName } from "../model/lookup.ts";
import type { Agent } from "./records.ts";

/** A `git mu agent` step for one agent. */
export const agentStep = (intent: string, verb: string, agent: Agent, ...args: string[]): Step =>
  step(intent, `agent ${verb}`, fullName(agent, agent), ...args);

export const diedError = (agent: Agent, detail: string) =>
  new MuError(EXIT.died, "agent_died", `${agent.name} has died. ${detail}`, [
    agentStep("start it again", "resume", agent),
  ]);

export const dialogError = (agent: Agent, detail: string) =>
  new MuError(EXIT.needsInput, "agent_dialog", `${agent.name} waits at a dialog. ${detail}`, [
    agentStep("answer it in its pane", "attach", agent),
  ]);

export const unreachableError = (agent: Agent) =>
  conflictError(
    "pane_unreachable",
    `tmux does not show ${agent.name}'s pane, though the agent may be alive. Check that tmux runs, and can reach ${agent.pane?.server ?? "its server"}.`,
    step("then look again", "agent list", "-w", agent.workstream),
    agentStep("or give the agent up and end it", "close", agent),
  );
