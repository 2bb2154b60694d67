import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { firstFreeName } from "../model/names.ts";
import { ifPresent, listDirectory, readText, writeAtomically } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { MADE_IN_FILE, madeInLine } from "./made-in.ts";
import { porcelain, tryPorcelain } from "./porcelain.ts";
import { usesReftable } from "./refs.ts";
import { inWorktree, localPath, type Repository } from "./repository.ts";
import { type GitPlace, git, gitLines, NO_HOOKS } from "./run.ts";
import { KEEP_CHECKING } from "./unchecked-files.ts";

export interface Worktree {
  path: string;
  /** The full name of the branch that it has checked out. */
  branch: string | null;
  /** Null before its first commit. */
  head: string | null;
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
        head: value("HEAD ")?.replace(/^0+$/, "") || null,
        bare: lines.includes("bare"),
      };
    });
}

/** Registers a detached worktree with no files yet; `checkOut` fills it. */
export async function addWorktree(repo: Repository, path: string, commit: string): Promise<void> {
  mkdirSync(path, { recursive: true });
  await inTurn(repo, async () => {
    // The entry of a folder that was deleted, or never finished.
    unregister(repo, path);
    if (usesReftable(repo)) await addThroughGit(repo, path, commit);
    else register(repo, realpathSync(path), commit);
  });
}

/**
 * `git worktree add` gives the entry a HEAD of zeros for a moment, and if it is killed then, every
 * fetch in the repository fails. These are the files of gitrepository-layout(5), put in place at once.
 */
function register(repo: Repository, path: string, commit: string): void {
  const [entries, staged] = [join(realpathSync(repo.commonDir), "worktrees"), stagingPath(repo)];
  const files = {
    HEAD: commit,
    commondir: "../..",
    gitdir: join(path, ".git"),
    [MADE_IN_FILE]: madeInLine(repo),
  };
  for (const [name, line] of Object.entries(files))
    writeAtomically(join(staged, name), `${line}\n`);
  mkdirSync(entries, { recursive: true });
  const entry = join(
    entries,
    firstFreeName(basename(path), (name) => existsSync(join(entries, name))),
  );
  renameSync(staged, entry);
  writeFileSync(join(path, ".git"), `gitdir: ${entry}\n`);
}

/** Not `worktree prune`, which would also forget the user's own missing worktrees. */
function unregister(repo: Repository, path: string): void {
  const entries = join(repo.commonDir, "worktrees");
  const folder = ifPresent(() => realpathSync(dirname(path))) ?? dirname(path);
  rmSync(stagingPath(repo), { recursive: true, force: true });
  for (const entry of listDirectory(entries).map((name) => join(entries, name))) {
    const dotGit = resolve(entry, readText(join(entry, "gitdir"))?.trimEnd() ?? "");
    if (dotGit !== join(folder, basename(path), ".git")) continue;
    renameSync(entry, stagingPath(repo));
    rmSync(stagingPath(repo), { recursive: true });
  }
}

const stagingPath = (repo: Repository) => localPath(repo, "worktree-entry");

/** Only git can make the HEAD of a reftable worktree. */
async function addThroughGit(repo: Repository, path: string, commit: string): Promise<void> {
  await porcelain(repo, [
    ...NO_HOOKS,
    "worktree",
    "add",
    "--detach",
    "--no-checkout",
    path,
    commit,
  ]);
  const place = inWorktree(repo, path);
  const gitDir = await git(place, ["rev-parse", "--absolute-git-dir"]);
  writeAtomically(join(gitDir, MADE_IN_FILE), `${madeInLine(repo)}\n`);
  // It inherits the sparse patterns of the worktree that we were run in.
  if (existsSync(join(gitDir, "info", "sparse-checkout"))) {
    await tryPorcelain(place, ["sparse-checkout", "disable"]);
  }
}

/** Discards edits to tracked files. A branch that was checked out stays where it is. */
export async function checkOut(worktree: GitPlace, commit: string): Promise<void> {
  const args = ["checkout", "--quiet", "--force", "--detach", commit, "--"];
  await git(worktree, [...NO_HOOKS, ...KEEP_CHECKING, ...args]);
}

/** Deletes the folder, whatever is in it. */
export async function removeWorktree(repo: Repository, path: string): Promise<void> {
  rmSync(path, { recursive: true, force: true });
  await inTurn(repo, async () => unregister(repo, path));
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
