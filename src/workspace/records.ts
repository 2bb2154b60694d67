import { existsSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { localPath, type Repository } from "../git/repository.ts";
import type { Footing } from "../model/task.ts";
import { listDirectory, readJson, writeJson } from "../system/files.ts";

/** What this clone knows of one agent's worktree. */
export interface Workspace {
  agent: string;
  workstream: string;
  path: string;
  slot: number;
  port: number;
  /** Null until it is made. */
  position: Position | null;
  /** The tree that `setup` last succeeded on. */
  preparedTree: string | null;
  /** Set during a move: what was there, so that a killed move can be run again. */
  leaving?: Held | undefined;
  /** Set while the folder is being made or removed, when it holds nothing of the agent's. */
  disposable?: boolean;
}

/** What a workspace held, and the ref that pins it if nothing else does. */
export interface Held {
  head: string | null;
  /** A commit of the uncommitted edits, on top of `head`. */
  edits: string | null;
  ref: string | null;
}

export interface Position {
  /** The task that it was put here for. */
  task: { id: string; workstream: string } | null;
  /** The target's commit, and that with the work in `builtOn` on top. New commits follow `base`. */
  target: string;
  base: string;
  builtOn: Footing[];
  /** A head whose commits are recorded elsewhere, and so need no rescue. */
  saved: string;
  /** We left a cherry-pick stopped at a conflict, for the agent to resolve. */
  conflicted?: boolean;
}

const recordPath = (repo: Repository, workstream: string, agent: string) =>
  localPath(repo, "workspaces", workstream, `${agent}.json`);

export function findWorkspace(repo: Repository, workstream: string, agent: string) {
  return readJson<Workspace>(recordPath(repo, workstream, agent));
}

/** The workspace that the command was run in. */
export function workspaceAt(repo: Repository): Workspace | undefined {
  const { workTree, gitDir, commonDir } = repo;
  if (!workTree || gitDir === commonDir) return undefined;
  const workspace = findWorkspace(repo, basename(dirname(workTree)), basename(workTree));
  return workspace?.path === workTree ? workspace : undefined;
}

export function listWorkspaces(repo: Repository, only?: string): Workspace[] {
  const workstreams = only ? [only] : listDirectory(localPath(repo, "workspaces")).sort();
  return workstreams.flatMap((workstream) =>
    listDirectory(localPath(repo, "workspaces", workstream))
      .filter((file) => file.endsWith(".json"))
      .sort()
      .flatMap((file) => findWorkspace(repo, workstream, basename(file, ".json")) ?? []),
  );
}

export function saveWorkspace(repo: Repository, workspace: Workspace): Workspace {
  writeJson(recordPath(repo, workspace.workstream, workspace.agent), workspace);
  return workspace;
}

export function forgetWorkspace(repo: Repository, { workstream, agent }: Workspace): void {
  rmSync(recordPath(repo, workstream, agent), { force: true });
}

/** In place, set up, and still on disk. */
export function isUsable({ path, position, preparedTree, leaving }: Workspace): boolean {
  return position !== null && preparedTree !== null && !leaving && existsSync(path);
}
