import { findWorkspace, isUsable } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import { type Located, readWorkstream } from "../scope.ts";
import { currentAssignment } from "../task/ownership.ts";
import { currentBase } from "./task-base.ts";
import { isPlacedFor, type Placed, placeWorkspace, withWorkspaceLock } from "./workspaces.ts";

export interface Refreshed extends Placed {
  task: string | null;
  /** The tasks whose unlanded work is in the base. */
  builtOn: string[];
}

/** Makes an agent's workspace, or moves it, to the current base of the task that it owns. */
export function refreshWorkspace(context: Context, agent: Located): Promise<Refreshed> {
  return withWorkspaceLock(context, agent, () => refresh(context, agent));
}

/** Makes an agent's workspace. One that is there already is left as it is. */
export function ensureWorkspace(
  context: Context,
  agent: Located,
): Promise<Placed & { created: boolean }> {
  return withWorkspaceLock(context, agent, async () => {
    await readWorkstream(context, agent.workstream);
    const workspace = findWorkspace(context.repo, agent.workstream, agent.name);
    if (workspace && isUsable(workspace))
      return { workspace, rescued: null, conflicts: [], created: false };
    return { ...(await refresh(context, agent)), created: true };
  });
}

async function refresh(context: Context, agent: Located): Promise<Refreshed> {
  const assignment = await currentAssignment(context, agent);
  const workspace = findWorkspace(context.repo, agent.workstream, agent.name);
  const carry = !!assignment && !!workspace && isPlacedFor(workspace, assignment);
  const base = await currentBase(context, assignment);
  return {
    ...(await placeWorkspace(context, agent, assignment, base, { carry })),
    task: assignment?.task.name ?? null,
    builtOn: base.builtOn.flatMap(({ task }) => assignment?.source.state.task(task)?.name ?? []),
  };
}
