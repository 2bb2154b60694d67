import { type Agent, findAgent, listAgents, saveAgent } from "../../crew/records.ts";
import { quickStatus } from "../../crew/status.ts";
import { messageOf } from "../../model/errors.ts";
import { reopen } from "../../model/lifecycle.ts";
import { findWorkspace } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import type { Assignment } from "../workspace/task-base.ts";
import { assignmentsOf, withAgentLock } from "./agents.ts";

export interface Released {
  agent: Agent;
  /** As they are now: open, and unowned. */
  reopened: Assignment[];
  /** The ref that pins what only its workspace held. */
  rescued: string | null;
}

/** Reopens the tasks of each agent that is provably dead. The agent stays listed, to be resumed. */
export async function reap(context: Context, workstream?: string): Promise<Released[]> {
  const reaped: Released[] = [];
  for (const seen of listAgents(context.repo, workstream)) {
    if (!quickStatus(seen).dead || (await assignmentsOf(context, seen)).length === 0) continue;
    await withAgentLock(context, seen, async () => {
      const agent = findAgent(context.repo, seen.workstream, seen.name);
      if (agent?.launch !== seen.launch) return;
      const released = await releaseTasks(context, agent, "died");
      if (released.reopened.length === 0) return;
      const tasks = released.reopened.map(({ source, task }) => ({
        workstream: source.workstream,
        id: task.id,
        stamp: task.progress.stamp,
      }));
      reaped.push({ ...released, agent: saveAgent({ ...agent, reaped: tasks }) });
    });
  }
  return reaped;
}

/** Rescues an ended agent's work, then reopens the claims that it held, each with a note. */
export async function releaseTasks(
  context: Context,
  agent: Agent,
  fate: "died" | "was closed",
): Promise<Released> {
  const claims = await assignmentsOf(context, agent);
  if (claims.length === 0) return { agent, reopened: [], rescued: null };
  const rescued = await rescueInPlace(context, agent);
  const reopened: Assignment[] = [];
  for (const { source, task } of claims) {
    const now = await context.write(source.workstream, {
      intent: fate === "died" ? "task.reap" : "task.release",
      apply(plan) {
        if (plan.state.task(task.id)?.progress.stamp !== task.progress.stamp) return undefined;
        const work = rescued ? ` Its unfinished work is in ${rescued}.` : "";
        plan.note(task, { kind: "reaped", content: `${agent.name} ${fate}.${work}` });
        plan.summary = `reopen ${task.name}: ${agent.name} ${fate}`;
        return { source: plan, task: reopen(plan, task) };
      },
    });
    if (now) reopened.push(now);
  }
  const { publish } = await import("../share/publish.ts");
  await publish(context, [...new Set(claims.map(({ source }) => source.workstream))]);
  return { agent, reopened, rescued };
}

/** Nothing in the workspace changes, so work that cannot be pinned is still not lost. */
async function rescueInPlace(context: Context, agent: Agent): Promise<string | null> {
  const workspace = findWorkspace(context.repo, agent.workstream, agent.name);
  if (!workspace) return null;
  const { rescueWorkspace, withWorkspaceLock } = await import("../workspace/workspaces.ts");
  return withWorkspaceLock(context, agent, () => rescueWorkspace(context, workspace)).catch(
    (error) => {
      context.feedback.warn(`${agent.name}'s work stays in ${workspace.path}. ${messageOf(error)}`);
      return null;
    },
  );
}
