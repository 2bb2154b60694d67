import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { sleep } from "../system/process.ts";
import type { Repository } from "./repository.ts";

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
