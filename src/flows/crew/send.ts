import { isWorking, readActivity, updateActivity } from "../../crew/activity.ts";
import { cliOf } from "../../crew/clis.ts";
import type { Driver, Line } from "../../crew/driver.ts";
import { agentStep, dialogError, diedError, unreachableError } from "../../crew/errors.ts";
import { dropHeld, hold, readBrief, saveBrief, takeHeld } from "../../crew/held.ts";
import { refuseIfCut } from "../../crew/keyboard.ts";
import type { Agent } from "../../crew/records.ts";
import { awaitStartup } from "../../crew/startup.ts";
import { type AgentStatus, observeOne, quickStatus } from "../../crew/status.ts";
import { conflictError, messageOf, usageError } from "../../model/errors.ts";
import { checkText } from "../../model/limits.ts";
import { plural } from "../../model/text.ts";
import type { Context } from "../context.ts";
import type { Located } from "../scope.ts";
import { agentStatus, assignmentsOf, orchestratorId, withAgentLock } from "./agents.ts";
import { warnIfFarBehind } from "./behind.ts";

export interface SendRequest extends Located {
  text: string;
  /** A new context first. A busy agent refuses that without `force`. */
  fresh?: boolean;
  force?: boolean;
  steer?: boolean;
  interrupt?: boolean;
}

export interface Sent {
  /** Null if the CLI cannot confirm it, or has not been given it yet. */
  delivered: true | null;
  /** It acts when the present run ends. */
  queued: boolean;
  /** The runs that had ended before it, for `waitForAgents`. */
  runs: number;
}

/** A program that never reports gets this long from its start to draw its screen. */
const QUIET_START_MS = 5000;
const REPORTED_START_MS = 30_000;

export async function sendToAgent(context: Context, request: SendRequest): Promise<Sent> {
  checkText("prompt", request.text);
  if ([request.fresh, request.steer, request.interrupt].filter(Boolean).length > 1) {
    throw usageError("usage", "Give only one of --fresh, --steer and --interrupt.");
  }
  const sent = await withAgentLock(context, request, () => sendUnderLock(context, request));
  await warnIfFarBehind(context, request);
  if (sent.delivered === null) {
    context.feedback.warn(
      sent.queued
        ? `${request.name} is busy. The prompt is held, and is typed when its run ends.`
        : `The prompt was typed, but ${request.name} has not confirmed it.`,
    );
  }
  return sent;
}

export async function sendUnderLock(context: Context, request: SendRequest): Promise<Sent> {
  const onlyClears = /^\/(new|clear)$/.test(request.text.trim());
  const fresh = request.fresh || onlyClears;
  const status = await listening(context, await agentStatus(context, request));
  const { agent } = status;
  const [line, driver] = [lineTo(context, status), await driverOf(agent)];
  const stops = isWorking(status) && (fresh || request.interrupt);
  if (fresh && (isWorking(status) || status.held > 0) && !request.force && !request.interrupt) {
    throw conflictError(
      "agent_busy",
      `${agent.name} is busy, and a fresh context would end its run. --force does so.`,
      agentStep("let it finish", "wait", agent),
    );
  }
  // Before anything changes. A program at work may be in another mode by the time that it reads.
  if (!agent.control && !isWorking(status)) await refuseIfCut(line, request.text);
  if (stops || (request.interrupt && status.state === "unknown")) await driver.abort(line);
  if (fresh) {
    // Codex names its new conversation only at the next prompt.
    await updateActivity(agent.directory, () => ({ session: null }));
    await driver.newContext(line);
    saveBrief(agent.directory, null);
    const dropped = dropHeld(agent.directory);
    if (dropped > 0)
      context.feedback.warn(`Dropped ${plural(dropped, "prompt")} held for the old context.`);
  }
  const now = await updateActivity(agent.directory, () => ({
    sentAt: Date.now(),
    sender: orchestratorId(context),
  }));
  const { runs } = now;
  if (onlyClears) return { delivered: now.state === "unknown" ? null : true, queued: false, runs };
  if (readBrief(agent.directory) === undefined) {
    // A plan that cannot be read must not stop a prompt.
    const owned = await assignmentsOf(context, agent).catch(() => []);
    saveBrief(agent.directory, { text: request.text, tasks: owned.map(({ task }) => task.id) });
  }

  const jumpsQueue = fresh || request.steer || request.interrupt;
  const queued = !jumpsQueue && (isWorking(now) || status.held > 0);
  if (queued && !driver.queues) {
    hold(agent.directory, request.text);
    // Its run may have ended, and found nothing held, since we looked.
    await typeHeld(context, agent);
    return { delivered: null, queued, runs };
  }
  return { delivered: await driver.prompt(line, request.text, { steer: !queued }), queued, runs };
}

/** Throws unless what is typed now would reach the agent as a prompt. */
async function listening(context: Context, first: AgentStatus): Promise<AgentStatus> {
  const { agent } = first;
  const { env, feedback } = context;
  lineTo(context, first);
  const mustReport = cliOf(agent).source !== "signal";
  let status = first;
  if (status.state === "unknown" && !status.inShell) {
    const limit = mustReport ? REPORTED_START_MS : agent.startedAt + QUIET_START_MS - Date.now();
    const { outcome } = await awaitStartup(env, agent, limit, feedback.signal);
    if (outcome === "dialog") throw dialogError(agent, "Nothing was sent.");
    status = await observeOne(env, agent);
    lineTo(context, status);
    if (outcome === "silent" && mustReport && !status.inShell) {
      throw conflictError(
        "agent_silent",
        `${agent.name} has not reported that it is ready. Nothing was sent.`,
        agentStep("see what it waits for", "attach", agent),
      );
    }
  }
  if (status.state === "needs_permission") throw dialogError(agent, "Nothing was sent.");
  if (status.inShell) {
    throw conflictError(
      "agent_exited",
      `${agent.name} has exited to a shell, which would run the prompt. Nothing was sent.`,
      agentStep("end it", "close", agent),
    );
  }
  return status;
}

export function lineTo({ env, feedback }: Context, { agent, dead, view }: AgentStatus): Line {
  if (dead) throw diedError(agent, "Nothing was sent.");
  if (!agent.pane || !view) throw unreachableError(agent);
  return { env, agent, pane: agent.pane, signal: feedback.signal };
}

export async function driverOf(agent: Agent): Promise<Driver> {
  if (agent.control) return (await import("../../crew/control.ts")).controlDriver;
  if (cliOf(agent).source === "hooks")
    return (await import("../../crew/hooked.ts")).hookedDriver(agent.cli);
  return (await import("../../crew/keyboard.ts")).keyboardDriver;
}

async function typeHeld(context: Context, agent: Agent): Promise<void> {
  const { state, held } = quickStatus(agent);
  if (state !== "needs_input" || held === 0) return;
  const line = lineTo(context, await listening(context, await observeOne(context.env, agent)));
  const driver = await driverOf(agent);
  if (isWorking(readActivity(agent.directory))) return;
  await takeHeld(
    agent.directory,
    (text) => driver.prompt(line, text, { steer: false }),
    (reason) =>
      updateActivity(agent.directory, () => ({
        lastError: `A held prompt may not have arrived. ${messageOf(reason)}`,
      })),
  );
}

/** Gives an agent whose run has ended the oldest prompt that was held for it. */
export const deliverHeld = (context: Context, agent: Agent): Promise<void> =>
  withAgentLock(context, agent, () => typeHeld(context, agent));
