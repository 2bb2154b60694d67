import { existsSync } from "node:fs";
import { isWorking, readActivity } from "../../crew/activity.ts";
import { cliOf } from "../../crew/clis.ts";
import { unreachableError } from "../../crew/errors.ts";
import { readBrief } from "../../crew/held.ts";
import { launchAgent, requirePrograms } from "../../crew/launch.ts";
import { type Agent, removeControlSocket, saveAgent } from "../../crew/records.ts";
import { type AgentStatus, quickStatus } from "../../crew/status.ts";
import { endAgent } from "../../crew/stop.ts";
import { livenessOf } from "../../system/process.ts";
import { slotVariables } from "../../workspace/places.ts";
import { findWorkspace } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import type { Located } from "../scope.ts";
import { claimTask } from "../task/claim.ts";
import { ensureWorkspace } from "../workspace/refresh.ts";
import { agentStatus, assignmentsOf, withAgentLock } from "./agents.ts";
import { sendUnderLock } from "./send.ts";
import { started } from "./spawn.ts";

export interface Resumed {
  status: AgentStatus;
  /** False if it was running already. */
  restarted: boolean;
  /** What it was told, if it had work to go back to. */
  told: Agent["owed"] | null;
}

const CARRY_ON = "You were stopped and have been started again. Carry on with your work.";

/** Starts a dead agent again, with its CLI, its workspace, its tasks, and its conversation or brief. */
export function resumeAgent(context: Context, located: Located): Promise<Resumed> {
  return withAgentLock(context, located, async () => {
    const { agent: old, dead, view } = await agentStatus(context, located);
    const isRunning = !!old.pane && !!view && !dead;
    if (!isRunning && old.pane && livenessOf(old.pane.process) === "alive")
      throw unreachableError(old);
    const agent = isRunning ? old : await restart(context, old);
    const text = agent.owed === "brief" ? await briefAgain(context, agent) : agent.owed && CARRY_ON;
    if (text) await sendUnderLock(context, { ...located, text, steer: true });
    const status = quickStatus(saveAgent({ ...agent, owed: undefined }));
    return { status, restarted: !isRunning, told: text ? agent.owed : null };
  });
}

/** The first prompt of its context, unless that was for other tasks than it has now. */
async function briefAgain(context: Context, agent: Agent): Promise<string | undefined> {
  const first = readBrief(agent.directory);
  if (!first) return undefined;
  const owned = await assignmentsOf(context, agent);
  const isSame = owned.every(({ task }) => first.tasks.includes(task.id));
  if (isSame && owned.length === first.tasks.length) return first.text;
  const { briefFor } = await import("../drive/brief.ts");
  return (await Promise.all(owned.map((each) => briefFor(context, each)))).join("\n\n");
}

async function restart(context: Context, old: Agent): Promise<Agent> {
  requirePrograms(context.env, old);
  await endAgent(context.env, old);
  removeControlSocket(old);
  const lostTask = await reclaim(context, old);
  const recorded = findWorkspace(context.repo, old.workstream, old.name);
  const isHome = recorded?.path === old.cwd;
  const workspace = isHome ? (await ensureWorkspace(context, old)).workspace : undefined;

  const activity = readActivity(old.directory);
  const { session, transcript } = activity;
  const continuing =
    session && transcript && existsSync(transcript)
      ? cliOf(old).resume?.(session, transcript)
      : undefined;
  const ownsTask = (await assignmentsOf(context, old)).length > 0;
  const hasWork = ownsTask || (!lostTask && (isWorking(activity) || !!old.owed));
  const owed = hasWork ? (continuing ? "carry-on" : "brief") : undefined;
  const cwd = existsSync(old.cwd) ? old.cwd : context.session.cwd;
  const variables = workspace ? slotVariables(workspace) : {};
  const agent = await launchAgent(context.repo, { ...old, cwd, owed }, variables, continuing);
  await started(context, agent);
  return agent;
}

/** Takes back the reaped tasks that nobody has touched since. True if one has gone elsewhere. */
async function reclaim(context: Context, agent: Agent): Promise<boolean> {
  const placed = findWorkspace(context.repo, agent.workstream, agent.name)?.position?.task;
  const owned = await assignmentsOf(context, agent);
  let lost = false;
  for (const { workstream, id, stamp } of agent.reaped) {
    if (owned.some(({ task }) => task.id === id)) continue;
    const task = (await context.store.read(workstream)).state.task(id);
    if (task?.progress.stamp !== stamp) {
      context.feedback.warn(`${task?.name ?? "Its task"} has changed since, so it stays as it is.`);
      lost = true;
      continue;
    }
    await claimTask(context, {
      workstream,
      name: task.name,
      agent: `${agent.workstream}/${agent.name}`,
      makeWorkspace: false,
      force: false,
      inPlace: placed?.id === id,
    });
  }
  return lost;
}
