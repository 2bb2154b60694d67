import { step } from "../../model/command.ts";
import { conflictError, messageOf } from "../../model/errors.ts";
import { reopen } from "../../model/lifecycle.ts";
import { fullName } from "../../model/lookup.ts";
import { findWorkspace, isUsable, type Workspace } from "../../workspace/records.ts";
import { inspect, refuseIfUnmovable } from "../../workspace/rescue.ts";
import type { Context } from "../context.ts";
import { refuseIfBusy } from "../crew/agents.ts";
import { warnIfFarBehind } from "../crew/behind.ts";
import type { Located } from "../scope.ts";
import { publish } from "../share/publish.ts";
import { type Assignment, currentBase } from "../workspace/task-base.ts";
import { isPlacedFor, placeWorkspace, withWorkspaceLock } from "../workspace/workspaces.ts";
import type { Bid, Claimed } from "./claim.ts";
import { agentOf, currentAssignment } from "./ownership.ts";

/** Claims, then puts the owner's workspace at the task's base. If that fails, so does the claim. */
export function claimWithWorkspace(context: Context, bid: Bid): Promise<Claimed> {
  const agent = agentOf(bid.request.workstream, bid.owner);
  return withWorkspaceLock(context, agent, async () => {
    const workspace = findWorkspace(context.repo, agent.workstream, agent.name);
    if (workspace) await checkFree(context, agent, workspace, bid);

    const { held, ...claimed } = await bid.make();
    const carry = held && !!workspace && isPlacedFor(workspace, claimed);
    if (carry && isUsable(workspace)) {
      await warnIfFarBehind(context, agent);
      return { ...claimed, placed: { workspace, rescued: null, conflicts: [] } };
    }
    try {
      const { offline, isTargetFresh } = bid.request;
      const base = await currentBase(context, claimed, {
        offline,
        isTargetFresh: isTargetFresh?.(claimed.source.state),
      });
      return { ...claimed, placed: await placeWorkspace(context, agent, claimed, base, { carry }) };
    } catch (error) {
      if (held) throw error;
      await giveBack(context, claimed, messageOf(error));
      if (!bid.request.offline) await publish(context, [claimed.source.workstream]);
      throw error;
    }
  });
}

/** Refuses to move a workspace out from under work in progress. */
async function checkFree(context: Context, agent: Located, workspace: Workspace, { request }: Bid) {
  const current = await currentAssignment(context, agent);
  if (
    current &&
    current.task.name === request.name &&
    current.source.workstream === request.workstream
  )
    return;
  await refuseIfBusy(context, agent);
  const contents = await inspect(await context.store.database(), workspace);
  if (contents) refuseIfUnmovable(workspace, contents);
  if (!current || request.force || !isPlacedFor(workspace, current)) return;
  const name = fullName(current.source, current.task);
  throw conflictError(
    "workspace_busy",
    `${agent.name}'s workspace is in use for ${current.task.name}.`,
    step("finish that first", "task close", name),
    step("or give it up", "task release", name),
  );
}

async function giveBack(context: Context, claimed: Assignment, why: string): Promise<void> {
  const { source, task } = claimed;
  await context.write(source.workstream, {
    intent: "task.release",
    apply(plan) {
      if (plan.state.task(task.id)?.progress.stamp !== task.progress.stamp) return;
      plan.summary = `release ${task.name}: ${why}`;
      reopen(plan, task);
    },
  });
}
