import { join } from "node:path";
import { readMuconfig, workspaceSettings } from "../config/muconfig.ts";
import { inWorktree, localPath } from "../git/repository.ts";
import { addWorktree, removeWorktree } from "../git/worktrees.ts";
import { shellStep, step } from "../model/command.ts";
import { equal } from "../model/equal.ts";
import { conflictError, failure } from "../model/errors.ts";
import { listDirectory } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { lastLines } from "../system/output.ts";
import type { Base } from "../workspace/base.ts";
import { type Commits, newCommits } from "../workspace/commits.ts";
import { clearLeftoverLocks, discardEdits, moveTo, restoreEdits } from "../workspace/move.ts";
import { cloneDirectory } from "../workspace/places.ts";
import {
  findWorkspace,
  forgetWorkspace,
  saveWorkspace,
  type Workspace,
} from "../workspace/records.ts";
import {
  type Contents,
  inspect,
  refuseIfUnderway,
  refuseIfUnmovable,
  rescue,
} from "../workspace/rescue.ts";
import type { Context } from "./context.ts";
import { committerOf, pickerFor } from "./picker.ts";
import { prepareWorktree } from "./prepare-worktree.ts";
import type { Located } from "./scope.ts";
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
  const kept = carry && contents && old.position;
  if (kept && kept.target === base.target && equal(kept.builtOn, base.builtOn)) {
    return { workspace: await prepare(context, old, kept.saved), rescued: null, conflicts: [] };
  }

  if (contents) (kept ? refuseIfUnderway : refuseIfUnmovable)(old, contents);
  const rescued = await rescue(database, picker, old, contents);
  const carried: Commits | null = kept
    ? await newCommits(contents.place, picker, kept, contents.head, base.target)
    : (assignment?.task.progress.work ?? null);

  // From here until the record is saved again, a rerun starts the move afresh.
  const preparedTree = contents ? old.preparedTree : null;
  saveWorkspace(repo, { ...old, position: null, preparedTree, disposable: !contents });
  if (contents && !old.position) clearLeftoverLocks(contents);
  if (contents) await discardEdits(contents);
  else await addWorktree(repo, old.path, base.base);
  const place = inWorktree(repo, old.path);
  const { head, conflicts } = await moveTo(
    place,
    picker,
    await committerOf(context),
    base.base,
    carried,
  );
  if (kept && rescued && contents.edits.length > 0) {
    const isBack =
      conflicts.length === 0 &&
      (await restoreEdits(place, picker, head, contents.head, rescued.commit));
    if (!isBack)
      context.feedback.warn(`The uncommitted edits do not apply here. They are in ${rescued.ref}.`);
  }

  const task = assignment && { id: assignment.task.id, workstream: assignment.source.workstream };
  const position = {
    ...base,
    task,
    saved: kept ? base.base : head,
    conflicted: conflicts.length > 0,
  };
  const moved = saveWorkspace(repo, { ...old, position, preparedTree, disposable: false });
  return {
    workspace: await prepare(context, moved, conflicts.length ? base.base : head),
    rescued: rescued?.ref ?? null,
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

/** Runs `setup` unless it has run on this tree. */
async function prepare(context: Context, workspace: Workspace, commit: string): Promise<Workspace> {
  const { objects } = await context.store.database();
  const { tree } = await objects.commit(commit);
  const { agent, workstream, path } = workspace;
  const muconfig = await readMuconfig(context.repo, objects, commit);
  const settings = workspaceSettings(muconfig, await context.settings());
  const wanted = workspace.preparedTree === tree ? { ...settings, setup: undefined } : settings;
  const variables = { MU_AGENT_NAME: agent, MU_WORKSTREAM: workstream };
  const { slot, port, failedSetup } = await prepareWorktree(context, path, wanted, variables);
  const preparedTree = failedSetup ? null : tree;
  const prepared = saveWorkspace(context.repo, { ...workspace, slot, port, preparedTree });
  if (!failedSetup) return prepared;
  const cause = failedSetup.timedOut ? "timed out" : `exited ${failedSetup.exitCode}`;
  throw failure(
    "setup_failed",
    `Setup (${settings.setup}) ${cause} in ${path}:\n${lastLines(failedSetup.tail)}`,
    step("run it again", "workspace refresh", `${workstream}/${agent}`),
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
  return (await rescue(database, await pickerFor(context), workspace, contents))?.ref ?? null;
}

/** Rescues, then removes the worktree. Gives the rescue's ref. */
export function freeWorkspace(context: Context, workspace: Workspace): Promise<string | null> {
  const agent = { workstream: workspace.workstream, name: workspace.agent };
  return withWorkspaceLock(context, agent, async () => {
    const current = findWorkspace(context.repo, agent.workstream, agent.name);
    if (!current) return null;
    const rescued = await rescueWorkspace(context, current);
    saveWorkspace(context.repo, { ...current, position: null, disposable: true });
    // We may be standing in the folder that is about to go.
    await removeWorktree({ ...context.repo, cwd: context.repo.commonDir }, current.path);
    forgetWorkspace(context.repo, current);
    return rescued;
  });
}
