import { existsSync } from "node:fs";
import { chooseCli, cliOf } from "../../crew/clis.ts";
import { agentStep, dialogError } from "../../crew/errors.ts";
import { launchAgent, requirePrograms } from "../../crew/launch.ts";
import { type Agent, agentDirectory, findAgent, forgetAgent } from "../../crew/records.ts";
import { awaitStartup } from "../../crew/startup.ts";
import { type AgentStatus, delegateMax, quickStatus } from "../../crew/status.ts";
import { endAgent } from "../../crew/stop.ts";
import { conflictError, EXIT, MuError, timeoutError } from "../../model/errors.ts";
import { lastLines } from "../../system/output.ts";
import { slotVariables } from "../../workspace/places.ts";
import { findWorkspace } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import { refuseIfHosted } from "../hosts/agents.ts";
import { type Located, readWorkstream } from "../scope.ts";
import { withAgentLock } from "./agents.ts";

export interface SpawnRequest extends Located {
  cli?: string | undefined;
  command?: string | undefined;
  /** Make it a workspace. One that it has already is used in any case. */
  workspace?: boolean;
  /** More for its environment. */
  variables?: Record<string, string>;
}

const START_MS = 60_000;
/** A command that need never report is watched only for long enough to see it fail at once. */
const GLANCE_MS = 300;

/** Starts an agent, and returns when it can take a prompt. At a dialog it throws, and the agent stays. */
export function spawnAgent(context: Context, request: SpawnRequest): Promise<AgentStatus> {
  const { repo, env } = context;
  const { workstream, name } = request;
  const chosen = chooseCli(env, request.cli, request.command);
  requirePrograms(env, chosen);
  // A bad value would stop the extension from loading.
  if (chosen.cli === "pi") delegateMax(env);
  return withAgentLock(context, request, async () => {
    await readWorkstream(context, workstream);
    refuseIfHosted(context, request);
    await clearName(context, request);
    const made = request.workspace
      ? await (await import("../workspace/refresh.ts")).ensureWorkspace(context, request)
      : undefined;
    const found = findWorkspace(repo, workstream, name);
    const workspace = found && existsSync(found.path) ? found : undefined;
    const directory = agentDirectory(repo, workstream, name);
    const cwd = workspace?.path ?? context.session.cwd;
    try {
      const launch = { workstream, name, ...chosen, cwd, directory };
      const variables = { ...(workspace && slotVariables(workspace)), ...request.variables };
      return await started(context, await launchAgent(repo, launch, variables));
    } catch (error) {
      if (error instanceof MuError && STILL_THERE.includes(error.exitCode)) throw error;
      await discard(context, findAgent(repo, workstream, name));
      if (made?.created) {
        await (await import("../workspace/workspaces.ts")).freeWorkspace(context, made.workspace);
      }
      throw error;
    }
  });
}

export const STILL_THERE: number[] = [EXIT.needsInput, EXIT.timeout];

/** Refuses the name of a living agent. A dead one, or what a killed spawn left, makes way. */
async function clearName(context: Context, { workstream, name }: Located): Promise<void> {
  const old = findAgent(context.repo, workstream, name);
  if (old?.pane && !quickStatus(old).dead) {
    throw conflictError(
      "agent_exists",
      `${name} is already running in workstream ${workstream}.`,
      agentStep("see its screen", "read", old),
    );
  }
  await discard(context, old);
}

async function discard({ env }: Context, agent: Agent | undefined): Promise<void> {
  if (!agent) return;
  await endAgent(env, agent);
  forgetAgent(agent);
}

export async function started(context: Context, agent: Agent): Promise<AgentStatus> {
  const mustReport = cliOf(agent).source !== "signal";
  const limit = mustReport ? START_MS : GLANCE_MS;
  context.feedback.progress(`Starting ${agent.name}`);
  const { outcome, screen } = await awaitStartup(
    context.env,
    agent,
    limit,
    context.feedback.signal,
  );
  const shown = lastLines(screen.replace(/\n{2,}/g, "\n"), 15);
  if (outcome === "dialog")
    throw dialogError(agent, `Answer it, and the agent is ready:\n${shown}`);
  if (outcome === "died") {
    throw new MuError(EXIT.died, "agent_died", `${agent.command} ended as it started:\n${shown}`);
  }
  if (outcome === "silent" && mustReport) {
    throw timeoutError(
      "agent_silent",
      `${agent.name} is running, but has not reported that it is ready:\n${shown}`,
      agentStep("see what it waits for", "attach", agent),
    );
  }
  return quickStatus(agent);
}
