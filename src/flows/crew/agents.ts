import { isWorking } from "../../crew/activity.ts";
import { agentStep } from "../../crew/errors.ts";
import { type Agent, agentDirectory, findAgent, listAgents } from "../../crew/records.ts";
import { type AgentStatus, observe, observeOne, quickStatus } from "../../crew/status.ts";
import { localPath } from "../../git/repository.ts";
import { step } from "../../model/command.ts";
import { conflictError, notFound } from "../../model/errors.ts";
import type { Context } from "../context.ts";
import type { Located } from "../scope.ts";
import { tasksOwnedBy } from "../task/ownership.ts";
import type { Assignment } from "../workspace/task-base.ts";

export function requireAgent({ repo }: Context, { workstream, name }: Located): Agent {
  const agent = findAgent(repo, workstream, name);
  if (agent) return agent;
  throw notFound(
    "agent_not_found",
    `No agent ${name} in workstream ${workstream}.`,
    step("list the agents", "agent list", "--all"),
  );
}

export const agentStatus = (context: Context, agent: Located): Promise<AgentStatus> =>
  observeOne(context.env, requireAgent(context, agent));

/** Every agent of one workstream, or of all. It changes nothing. */
export const crewStatus = (context: Context, workstream?: string): Promise<AgentStatus[]> =>
  observe(context.env, listAgents(context.repo, workstream));

/** The tasks that an agent is working on, in any workstream. */
export async function assignmentsOf(context: Context, agent: Located): Promise<Assignment[]> {
  return (await context.store.readAll()).flatMap((source) =>
    tasksOwnedBy(context, source, agent).map((task) => ({ source, task })),
  );
}

/** Whatever starts an agent, types to it, reaps it or closes it holds this. */
export async function withAgentLock<T>(context: Context, agent: Located, action: () => Promise<T>) {
  const { withLock } = await import("../../system/lock.ts");
  const path = localPath(context.repo, "locks", `agent-${agent.workstream}.${agent.name}`);
  return withLock(path, action, { timeoutMs: 30 * 60_000, signal: context.feedback.signal });
}

/** The agent runs this command itself. */
export const isCaller = ({ env, repo }: Context, { workstream, name }: Located): boolean =>
  env.MU_AGENT_DIR === agentDirectory(repo, workstream, name);

/** Who gives the orders here, if that is an agent that can be nudged. */
export const orchestratorId = ({ env }: Context): string | null =>
  env.MU_ORCHESTRATOR || env.MU_AGENT_DIR || null;

/** Refuses to move or remove files under an agent at work, unless that agent asks. */
export async function refuseIfBusy(context: Context, located: Located): Promise<void> {
  const agent = findAgent(context.repo, located.workstream, located.name);
  if (!agent || isCaller(context, located) || !isWorking(quickStatus(agent))) return;
  // This notices a run that ended without a word.
  await observeOne(context.env, agent);
  if (!isWorking(quickStatus(agent))) return;
  throw conflictError(
    "agent_busy",
    `${agent.name} is busy, so its workspace is left as it is.`,
    agentStep("let it finish", "wait", agent),
    agentStep("or stop its run", "abort", agent),
  );
}
