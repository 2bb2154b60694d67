import { existsSync, realpathSync, rmSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { inWorktree, localPath, type Repository } from "../git/repository.ts";
import { type GitPlace, git, gitLines } from "../git/run.ts";
import { checkAgain, uncheckedPaths } from "../git/unchecked-files.ts";
import { addWorktree, checkOut, removeWorktree } from "../git/worktrees.ts";
import { MuError } from "../model/errors.ts";
import { readText } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { sleep } from "../system/process.ts";

/** How many gates may run at once in one clone. Each gets a worktree, made when first needed. */
const WORKTREES = 4;

export interface WorktreeRequest {
  /** Where this clone's gate worktrees live. */
  folder: string;
  commit: string;
  /** The untracked paths that survive from earlier runs. */
  keep: string[];
  onWait(): void;
  signal?: AbortSignal | undefined;
}

/** Lends a private worktree that holds exactly this commit, and what `keep` names. */
export async function withGateWorktree<T>(
  repo: Repository,
  request: WorktreeRequest,
  action: (place: GitPlace) => Promise<T>,
): Promise<T> {
  for (let tries = 0; ; tries++) {
    const name = `gate-${tries % WORKTREES}`;
    let isOurs = false;
    const use = async () => {
      isOurs = true;
      return action(await fill(repo, join(request.folder, name), request));
    };
    try {
      return await withLock(localPath(repo, "locks", name), use, {
        timeoutMs: 0,
        signal: request.signal,
      });
    } catch (error) {
      if (isOurs || !(error instanceof MuError && error.code === "busy")) throw error;
    }
    if (tries === WORKTREES) request.onWait();
    if (tries >= WORKTREES) await sleep(50);
  }
}

async function fill(
  repo: Repository,
  path: string,
  { commit, keep }: WorktreeRequest,
): Promise<GitPlace> {
  const { cwd, env } = inWorktree(repo, path);
  // A replacement ref would have the gate test another tree than the one that it vouches for.
  const place = { cwd, env: { ...env, GIT_NO_REPLACE_OBJECTS: "1" } };
  const reset = async () => {
    await checkOut(place, commit);
    const kept = keep.map((pattern) => `--exclude=/${pattern}`);
    await git(place, ["clean", "--force", "--force", "-d", "-x", "--quiet", ...kept]);
  };
  const gitDir = /^gitdir: (.+)$/m.exec(readText(join(path, ".git")) ?? "")?.[1];
  // A copy of a clone has the same id, and must not use the worktree that the original made.
  if (
    gitDir &&
    existsSync(resolve(path, gitDir)) &&
    isInside(repo.commonDir, resolve(path, gitDir))
  ) {
    for (const lock of ["index.lock", "HEAD.lock"])
      rmSync(resolve(path, gitDir, lock), { force: true });
    if (
      await reset().then(
        () => true,
        () => false,
      )
    )
      return place;
  }
  await removeWorktree(repo, path);
  await addWorktree(repo, path, commit);
  await reset();
  return place;
}

const isInside = (root: string, path: string) =>
  (realpathSync(path) + sep).startsWith(realpathSync(root) + sep);

/** The tracked files that no longer match the commit, whatever was done to the index or to HEAD. */
export async function changedSince(place: GitPlace, commit: string): Promise<string[]> {
  await checkAgain(place, await uncheckedPaths(place));
  const flags = [
    "--name-only",
    "-z",
    "--no-renames",
    "--no-ext-diff",
    "--ignore-submodules=untracked",
  ];
  return gitLines(place, ["-c", "diff.autoRefreshIndex=true", "diff", ...flags, commit, "--"]);
}

/** Removes an earlier run's report. False if a link would lead out of the worktree. */
export function removeReport({ cwd }: GitPlace, report: string): boolean {
  const path = join(cwd, report);
  if (existsSync(dirname(path)) && !isInside(cwd, dirname(path))) return false;
  rmSync(path, { recursive: true, force: true });
  return true;
}
