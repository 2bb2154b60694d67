import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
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

/** The remote can write to stderr too, so this takes only a tracking ref, and no way out of it. */
const LOCKED_REF =
  /Unable to create '.*?\/((?:refs\/mu\/local|refs\/remotes|reftable)(?:\/[^./\n][^/\n]*)+)\.lock'/g;

/** Runs a fetch, and once more if it met another process at one of its refs, alive or dead. */
export async function pastRefLocks(repo: Repository, fetch: () => Promise<GitResult>) {
  const first = await fetch();
  const locked = [...first.stderr.matchAll(LOCKED_REF)].map(([, ref = ""]) => ref);
  if (first.exitCode === 0 || (locked.length === 0 && !first.stderr.includes("cannot lock ref")))
    return first;
  await clearRefLocks(repo, locked);
  return fetch();
}
