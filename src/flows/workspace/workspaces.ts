import { join } from "node:path";
import { inWorktree, localPath } from "../../git/repository.ts";
import { addWorktree, removeWorktree } from "../../git/worktrees.ts";
import { shellStep } from "../../model/command.ts";
import { equal } from "../../model/equal.ts";
import { conflictError } from "../../model/errors.ts";
import { listDirectory } from "../../system/files.ts";
import { withLock } from "../../system/lock.ts";
import type { Base } from "../../workspace/base.ts";
import { newCommits } from "../../workspace/commits.ts";
import { clearLeftoverLocks, discardEdits, moveTo, restoreEdits } from "../../workspace/move.ts";
import { cloneDirectory } from "../../workspace/places.ts";
import {
  findWorkspace,
  forgetWorkspace,
  saveWorkspace,
  type Workspace,
} from "../../workspace/records.ts";
import {
  type Contents,
  inspect,
  refuseIfUnderway,
  refuseIfUnmovable,
  rescue,
} from "../../workspace/rescue.ts";
import type { Context } from "../context.ts";
import { refuseIfBusy } from "../crew/agents.ts";
import { committerOf, pickerFor } from "../picker.ts";
import type { Located } from "../scope.ts";
import { rememberStray } from "../stray-work.ts";
import { setUp } from "./setup.ts";
import type { Assignment } from "./task-base.ts";

export interface Placed {
  workspace: Workspace;
  /** The ref that holds what was there before. */
  rescued: string | null;
  /** Files in which the task's own commits conflict with the new base. */
  conflicts: string[];
}

/** Whatever reads a workspace's commits, or moves it, holds this. */
export function withWorkspaceLock<T>(context: Context, agent: Located, action: () => Promise<T>) {
  const path = localPath(context.repo, "locks", `workspace-${agent.workstream}.${agent.name}`);
  return withLock(path, action, { timeoutMs: 30 * 60_000, signal: context.feedback.signal });
}

export function isPlacedFor({ position }: Workspace, assignment: Assignment | null): boolean {
  return position !== null && (position.task?.id ?? null) === (assignment?.task.id ?? null);
}

/**
 * Makes the agent's workspace if need be, and puts it at a base. A task's recorded attempt goes on
 * top; with `carry`, the workspace's own commits and edits do instead.
 */
export async function placeWorkspace(
  context: Context,
  agent: Located,
  assignment: Assignment | null,
  base: Base,
  { carry = false } = {},
): Promise<Placed> {
  const { repo } = context;
  const [database, picker] = await Promise.all([context.store.database(), pickerFor(context)]);
  const old =
    findWorkspace(repo, agent.workstream, agent.name) ?? (await newWorkspace(context, agent));
  const contents = await usableContents(context, old);
  const from = carry ? old.position : null;
  if (from && contents && !old.leaving) {
    if (from.target === base.target && equal(from.builtOn, base.builtOn)) {
      return { workspace: await setUp(context, old, contents.head), rescued: null, conflicts: [] };
    }
    refuseIfUnderway(old, contents);
  }
  if (contents) await refuseIfBusy(context, agent);
  if (contents) refuseIfUnmovable(old, contents);

  const found = await rescue(database, picker, old, contents, { isMoving: true });
  // After a killed move, what counts is what was there when that move began.
  const leaving = old.leaving ?? found;
  const carried =
    from && leaving.head
      ? await newCommits(contents?.place ?? repo, picker, from, leaving.head, base.target)
      : (assignment?.task.progress.work ?? null);

  const preparedTree = contents ? old.preparedTree : null;
  saveWorkspace(repo, { ...old, preparedTree, leaving, disposable: !contents });
  if (contents && old.leaving) clearLeftoverLocks(contents);
  if (contents) await discardEdits(contents);
  else await addWorktree(repo, old.path, base.base);
  const place = inWorktree(repo, old.path);
  const committer = await committerOf(context);
  const { head, conflicts } = await moveTo(place, picker, committer, base.base, carried);
  const conflicted = conflicts.length > 0;
  if (
    from &&
    leaving.edits &&
    (conflicted || !(await restoreEdits(place, picker, head, leaving.edits)))
  ) {
    context.feedback.warn(`The uncommitted edits do not apply here. They are in ${leaving.ref}.`);
  }

  const task = assignment && { id: assignment.task.id, workstream: assignment.source.workstream };
  const position = { ...base, task, saved: from ? base.base : head, conflicted };
  const moved = saveWorkspace(repo, {
    ...old,
    position,
    preparedTree,
    leaving: undefined,
    disposable: false,
  });
  return {
    workspace: await setUp(context, moved, head),
    rescued: found.ref ?? leaving.ref,
    conflicts,
  };
}

async function newWorkspace(context: Context, { workstream, name }: Located): Promise<Workspace> {
  const path = join(await cloneDirectory(context.repo, "workspaces", workstream), name);
  return { agent: name, workstream, path, slot: 0, port: 0, position: null, preparedTree: null };
}

/** Undefined if there is no worktree yet. Refuses a folder that holds files and is no worktree. */
async function usableContents(
  context: Context,
  workspace: Workspace,
): Promise<Contents | undefined> {
  const { path, disposable } = workspace;
  if (disposable) await removeWorktree(context.repo, path);
  const contents = await inspect(await context.store.database(), workspace);
  if (contents || listDirectory(path).length === 0) return contents;
  throw conflictError(
    "workspace_damaged",
    `${path} holds files but is not a git worktree. Move it away, then try again.`,
    shellStep("see what is there", "ls", "-a", path),
  );
}

/** Rescues what only the workspace holds, and gives the ref. Changes nothing in it. */
export async function rescueWorkspace(
  context: Context,
  workspace: Workspace,
): Promise<string | null> {
  const contents = await usableContents(context, workspace);
  if (contents) refuseIfUnmovable(workspace, contents);
  const database = await context.store.database();
  return (await rescue(database, await pickerFor(context), workspace, contents)).ref;
}

/** Rescues, then removes the worktree. Gives the rescue's ref. */
export function freeWorkspace(context: Context, workspace: Workspace): Promise<string | null> {
  const agent = { workstream: workspace.workstream, name: workspace.agent };
  return withWorkspaceLock(context, agent, async () => {
    const current = findWorkspace(context.repo, agent.workstream, agent.name);
    if (!current) return null;
    await refuseIfBusy(context, agent);
    const rescued = await rescueWorkspace(context, current);
    const { position } = current;
    if (rescued && position?.task)
      rememberStray(context.repo, position.task.id, { base: position.base, ref: rescued });
    saveWorkspace(context.repo, { ...current, position: null, disposable: true });
    // We may be standing in the folder that is about to go.
    await removeWorktree({ ...context.repo, cwd: context.repo.commonDir }, current.path);
    forgetWorkspace(context.repo, current);
    return rescued;
  });
}
