import {
  effectOf,
  type Report,
  readActivity,
  report,
  updateActivity,
} from "../../crew/activity.ts";
import { countHeld } from "../../crew/held.ts";
import { type Agent, agentIn } from "../../crew/records.ts";
import { childProcess } from "../../git/run.ts";
import { step } from "../../model/command.ts";
import { usageError } from "../../model/errors.ts";
import { fullName } from "../../model/lookup.ts";
import { packagePath } from "../../system/paths.ts";
import type { Context } from "../context.ts";

export const SIGNALS = ["ready", "busy", "needs_permission", "needs_input"] as const;

export function callingAgent({ env }: Context): Agent {
  const agent = env.MU_AGENT_DIR ? agentIn(env.MU_AGENT_DIR) : undefined;
  if (agent) return agent;
  throw usageError(
    "not_an_agent",
    "Only an agent can report its state, from the pane that it was spawned in.",
    step("see how", "help agent signal"),
  );
}

/** Takes a report from a command that has neither hooks nor an extension. */
export async function signalState(
  context: Context,
  state: (typeof SIGNALS)[number],
  answer: { text: string | undefined; error: string | undefined },
) {
  const agent = callingAgent(context);
  const activity = await updateActivity(agent.directory, (before) => {
    const hasAnswer = answer.text !== undefined || answer.error !== undefined;
    const hadRun = hasAnswer || before.state === "busy" || before.state === "needs_permission";
    const reports: Record<typeof state, Report> = {
      ready: { event: "ready" },
      busy: { event: before.state === "needs_permission" ? "working" : "prompt" },
      needs_permission: { event: "dialog" },
      needs_input: hadRun ? { event: "end", ...answer } : { event: "ready" },
    };
    return effectOf(reports[state], before);
  });
  if (activity.state === "needs_input") startDelivery(context, agent);
  return activity;
}

/** Takes one event from a CLI's hook. Gives a nudge, if the agent should not stop yet. */
export async function signalHook(context: Context, json: string): Promise<string | null> {
  const agent = callingAgent(context);
  const { readHookEvent } = await import("../../crew/hook-event.ts");
  const before = readActivity(agent.directory);
  const event = readHookEvent(json, before);
  if (!event) return null;
  if (event.canNudge && !before.nudged && countHeld(agent.directory) === 0) {
    const { nudgeFor } = await import("./nudge.ts");
    // The end of the run must be reported whatever is wrong with the plan.
    const nudge = await nudgeFor(context).catch(() => null);
    if (nudge) {
      await report(agent.directory, { event: "working" }, { nudged: true });
      return nudge;
    }
  }
  const { state } = await report(agent.directory, event.report, event.conversation);
  if (state === "needs_input") startDelivery(context, agent);
  return null;
}

/** In a process of its own, since the agent reads no input until its report has returned. */
export function startDelivery({ env }: Context, agent: Agent): void {
  if (countHeld(agent.directory) === 0) return;
  // A wait types what is held before it does anything else.
  const wait = ["agent", "wait", fullName(agent, agent), "--timeout", "1ms"];
  const options = { cwd: agent.cwd, env, detached: true, stdio: "ignore" } as const;
  childProcess()
    .spawn(process.execPath, [packagePath("bin", "git-mu"), ...wait], options)
    .on("error", () => {})
    .unref();
}
