import { existsSync, mkdirSync, readlinkSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Repository } from "../git/repository.ts";
import { slug } from "../model/names.ts";
import { cloneId } from "../store/clone-id.ts";
import { ifPresent } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { stateDirectory } from "../system/paths.ts";

const PORTS_PER_SLOT = 10;

/** This clone's folder in the user's state directory, or a folder in it. */
export async function cloneDirectory(repo: Repository, ...parts: string[]): Promise<string> {
  const { commonDir, env } = repo;
  const project = basename(basename(commonDir) === ".git" ? dirname(commonDir) : commonDir, ".git");
  const name = `${slug(project, "repo")}-${(await cloneId(repo)).slice(0, 8)}`;
  const path = join(stateDirectory(env), name, ...parts);
  // Private, since workspaces hold copies of files such as .env.
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return realpathSync(path);
}

/**
 * A number that no other worktree of this user has, in any repository. The worktree must exist,
 * and keeps the number for as long as it does.
 */
export function takeSlot(repo: Repository, worktree: string): Promise<number> {
  const slots = join(stateDirectory(repo.env), "slots");
  return withLock(join(slots, "lock"), () => {
    let free: number | undefined;
    for (let slot = 0; ; slot++) {
      const holder = ifPresent(() => readlinkSync(join(slots, `${slot}`)));
      if (holder === worktree) return slot;
      if (holder === undefined || !existsSync(holder)) free ??= slot;
      if (holder !== undefined) continue;
      rmSync(join(slots, `${free}`), { force: true });
      symlinkSync(worktree, join(slots, `${free}`));
      return free ?? slot;
    }
  });
}

export const portOf = (slot: number, firstPort: number): number =>
  firstPort + slot * PORTS_PER_SLOT;

/** What a worktree's commands are told of their slot. */
export function slotVariables({ slot, port }: { slot: number; port: number }) {
  return { MU_SLOT: `${slot}`, MU_PORT: `${port}` };
}
