import { agentIn, listAgents } from "../../crew/records.ts";
import { isSwitchedOff, quickStatus } from "../../crew/status.ts";
import { step } from "../../model/command.ts";
import { fullName } from "../../model/lookup.ts";
import { someOf } from "../../model/text.ts";
import type { Context } from "../context.ts";
import type { Assignment } from "../workspace/task-base.ts";
import { assignmentsOf, orchestratorId } from "./agents.ts";

/** The tasks in progress of the agents that last heard from the caller. */
export async function dispatchedBy(context: Context): Promise<Assignment[]> {
  const me = orchestratorId(context);
  const workers = me ? listAgents(context.repo) : [];
  const tasks: Assignment[] = [];
  for (const agent of workers.filter((worker) => quickStatus(worker).sender === me)) {
    tasks.push(...(await assignmentsOf(context, agent)));
  }
  return tasks;
}

/** What to tell the caller if it ends its turn now. */
export async function nudgeFor(context: Context): Promise<string | null> {
  const { env } = context;
  if (isSwitchedOff(env, "MU_NUDGE")) return null;
  const names = (tasks: Assignment[]) => tasks.map(({ source, task }) => fullName(source, task));
  const me = env.MU_AGENT_DIR ? agentIn(env.MU_AGENT_DIR) : undefined;
  const dispatched = names(await dispatchedBy(context));
  if (dispatched.length > 0) {
    const { command } = step("", "task wait", ...dispatched, "--first");
    return `Work that you dispatched is in progress: ${someOf(dispatched)}. Wait for it with \`${command}\`, or say why you stop.`;
  }
  const [owned] = me ? names(await assignmentsOf(context, me)) : [];
  if (!owned) return null;
  return `You still own ${owned}. If it is done, commit and run \`git mu task close ${owned}\`. If not, carry on, or say what blocks you.`;
}
