import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { withLock } from "../system/lock.ts";
import { porcelain, tryPorcelain } from "./porcelain.ts";
import { inWorktree, localPath, type Repository } from "./repository.ts";
import { type GitPlace, git, gitLines, NO_HOOKS, tryGit } from "./run.ts";

export interface Worktree {
  path: string;
  /** The full name of the branch that it has checked out. */
  branch: string | null;
  bare: boolean;
}

/** Git's worktree commands read each other's half-written files, so they take turns. */
function inTurn<T>(repo: Repository, action: () => Promise<T>): Promise<T> {
  return withLock(localPath(repo, "locks", "worktrees"), action);
}

/** The main worktree first. */
export async function listWorktrees(repo: Repository): Promise<Worktree[]> {
  const output = await inTurn(repo, () => git(repo, ["worktree", "list", "--porcelain", "-z"]));
  return output
    .split("\0\0")
    .filter(Boolean)
    .map((record) => {
      const lines = record.split("\0");
      const value = (key: string) => lines.find((line) => line.startsWith(key))?.slice(key.length);
      return {
        path: value("worktree ") ?? "",
        branch: value("branch ") ?? null,
        bare: lines.includes("bare"),
      };
    });
}

/** Registers a detached worktree with no files yet; `checkOut` fills it. */
export async function addWorktree(repo: Repository, path: string, commit: string): Promise<void> {
  mkdirSync(dirname(path), { recursive: true });
  // Forced twice, to take over the entry of a folder that was deleted or never finished.
  const args = ["worktree", "add", "--force", "--force", "--detach", "--no-checkout", path, commit];
  await inTurn(repo, () => porcelain(repo, [...NO_HOOKS, ...args]));
  const place = inWorktree(repo, path);
  // It inherits the sparse patterns of the worktree that we were run in.
  const gitDir = await git(place, ["rev-parse", "--absolute-git-dir"]);
  if (existsSync(join(gitDir, "info", "sparse-checkout"))) {
    await tryPorcelain(place, ["sparse-checkout", "disable"]);
  }
}

/** Discards edits to tracked files. A branch that was checked out stays where it is. */
export async function checkOut(worktree: GitPlace, commit: string): Promise<void> {
  await git(worktree, [...NO_HOOKS, "checkout", "--quiet", "--force", "--detach", commit, "--"]);
}

/** Deletes the folder, whatever is in it. */
export async function removeWorktree(repo: Repository, path: string): Promise<void> {
  rmSync(path, { recursive: true, force: true });
  // Not `worktree prune`, which would also forget the user's own missing worktrees.
  await inTurn(repo, () => tryGit(repo, ["worktree", "remove", "--force", "--force", path]));
}

/** Paths that are edited, staged or untracked. Ignored files do not count. */
export async function changedPaths(worktree: GitPlace): Promise<string[]> {
  const flags = [
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=normal",
    "--ignore-submodules=none",
  ];
  const entries = await gitLines(worktree, ["--no-optional-locks", "status", ...flags]);
  return entries.map((entry) => entry.slice(3));
}
