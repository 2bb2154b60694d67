import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../system/files.ts";
import { sleep } from "../system/process.ts";
import type { Repository } from "./repository.ts";
import type { GitResult } from "./run.ts";

/** Git holds a lock for milliseconds, so one this old has lost its process. */
export const STALE_LOCK_MS = 3000;

/** Waits for a process's files to go, and removes them once none has changed for `staleMs`. */
export async function outwait(paths: string[], staleMs: number): Promise<void> {
  const started = Date.now();
  for (;;) {
    const times = paths.flatMap((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? []);
    if (times.length === 0) return;
    const modified = Math.max(...times);
    const since = modified > Date.now() + staleMs ? started : modified;
    if (Date.now() - since <= staleMs) await sleep(20);
    else for (const path of paths) rmSync(path, { force: true });
  }
}

/** Waits for git's locks on these refs to go, and removes those left by a dead process. */
export async function clearRefLocks({ commonDir }: Repository, refs: string[]): Promise<void> {
  for (const name of [...refs, "reftable/tables.list"]) {
    await outwait([join(commonDir, `${name}.lock`)], STALE_LOCK_MS);
  }
}

/** The refs in a folder, such as `refs/heads/`, that have a lock. */
export function lockedRefsIn({ commonDir }: Repository, folder: string): string[] {
  const names = ifPresent(() => readdirSync(join(commonDir, folder), { recursive: true })) ?? [];
  return names.flatMap((name) => /^(.+)\.lock$/.exec(folder + name)?.[1] ?? []);
}

/** Runs a fetch, and once more if it met another process, alive or dead, at one of its refs. */
export async function pastRefLocks(
  repo: Repository,
  refs: () => string[],
  fetch: () => Promise<GitResult>,
) {
  const first = await fetch();
  if (first.exitCode === 0 || !/cannot lock ref|Unable to create '/.test(first.stderr))
    return first;
  // Not the ones that git names, since the remote can write to stderr too.
  await clearRefLocks(repo, refs());
  return fetch();
}
