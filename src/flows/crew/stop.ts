import { isWorking } from "../../crew/activity.ts";
import { countHeld } from "../../crew/held.ts";
import { type Agent, findAgent, forgetAgent } from "../../crew/records.ts";
import { endAgent, signalCommands } from "../../crew/stop.ts";
import { conflictError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import type { Context } from "../context.ts";
import type { Located } from "../scope.ts";
import { agentStatus, isCaller, withAgentLock } from "./agents.ts";
import { type Released, releaseTasks } from "./reap.ts";
import { driverOf, lineTo } from "./send.ts";

/** Ends the present run, and keeps the context. False if there was none. */
export function abortAgent(context: Context, located: Located): Promise<boolean> {
  return withAgentLock(context, located, async () => {
    const status = await agentStatus(context, located);
    const line = lineTo(context, status);
    if (!isWorking(status) && status.state !== "unknown") return false;
    await (await driverOf(status.agent)).abort(line);
    return true;
  });
}

/** Signals the commands that an agent is stuck in. */
export async function kickAgent(context: Context, located: Located, signal: string) {
  const status = await agentStatus(context, located);
  lineTo(context, status);
  return signalCommands(context.env, status, signal);
}

/** Ends an agent, and reopens its tasks. Its workspace stays. Null if there is no such agent. */
export function closeAgent(context: Context, located: Located): Promise<Released | null> {
  return withAgentLock(context, located, async () => {
    const agent = findAgent(context.repo, located.workstream, located.name);
    if (!agent) return null;
    refuseOwnPane(context, agent);
    await endAgent(context.env, agent);
    const released = await releaseTasks(context, agent, "was closed");
    const held = countHeld(agent.directory);
    if (held > 0) context.feedback.warn(`${agent.name} never got ${plural(held, "held prompt")}.`);
    forgetAgent(agent);
    return released;
  });
}

/** The command would end with the pane, halfway through its work. */
export function refuseOwnPane(context: Context, agent: Agent): void {
  if (!isCaller(context, agent)) return;
  throw conflictError(
    "own_pane",
    `This would close ${agent.name}'s own pane. Run it from another.`,
  );
}
