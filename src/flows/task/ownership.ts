import type { NamedState } from "../../model/lookup.ts";
import { slug } from "../../model/names.ts";
import { listTasks } from "../../model/queries.ts";
import type { Owner, Task } from "../../model/task.ts";
import { knownCloneId } from "../../store/clone-id.ts";
import { findWorkspace, type Workspace } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import type { Located } from "../scope.ts";

/** The agent whose workspace an owner works in. A git user's name becomes a valid agent name. */
export function agentOf(taskWorkstream: string, { name, workstream }: Owner): Located {
  return { workstream: workstream ?? taskWorkstream, name: slug(name, "agent") };
}

export function isOwnedHere({ repo }: Context, { progress }: Task): boolean {
  const isActive = progress.substate === "active";
  return isActive && progress.owner !== null && progress.owner.clone === knownCloneId(repo);
}

export function isOwnedElsewhere(context: Context, task: Task): boolean {
  return (
    task.progress.substate === "active" &&
    !!task.progress.owner?.clone &&
    !isOwnedHere(context, task)
  );
}

/** The workspace of a task's owner, if the owner is in this clone and has one. */
export function ownersWorkspace(
  context: Context,
  source: NamedState,
  task: Task,
): Workspace | undefined {
  if (!task.progress.owner || !isOwnedHere(context, task)) return undefined;
  const { workstream, name } = agentOf(source.workstream, task.progress.owner);
  return findWorkspace(context.repo, workstream, name);
}

/** The tasks in one workstream that an agent of this clone is working on, the latest claim first. */
export function tasksOwnedBy(context: Context, source: NamedState, agent: Located): Task[] {
  const isTheirs = (task: Task) => {
    const owner = task.progress.owner && agentOf(source.workstream, task.progress.owner);
    return (
      owner?.name === agent.name &&
      owner.workstream === agent.workstream &&
      isOwnedHere(context, task)
    );
  };
  const { tasks } = listTasks(source.state, { substates: ["active"] });
  return tasks.filter(isTheirs).sort((a, b) => b.progress.since - a.progress.since);
}

/** The task that an agent's workspace is for: the one it was placed for, or the latest claim. */
export async function currentAssignment(context: Context, agent: Located) {
  const placed = findWorkspace(context.repo, agent.workstream, agent.name)?.position?.task;
  const claims = (await context.store.readAll()).flatMap((source) =>
    tasksOwnedBy(context, source, agent).map((task) => ({ source, task })),
  );
  return claims.find(({ task }) => task.id === placed?.id) ?? claims[0] ?? null;
}
